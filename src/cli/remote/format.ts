/** An ISO time to the minute, such as `2026-03-01 14:05 UTC`. */
export const utcMinute = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`;
