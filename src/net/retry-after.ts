/** How long a `Retry-After` header asks us to wait, given as seconds or as a date. */
export function retryAfterMs(header: string | undefined, now: number): number | null {
  if (!header) return null;
  const wait = /^\s*[\d.]+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isFinite(wait) ? Math.max(0, Math.ceil(wait)) : null;
}
