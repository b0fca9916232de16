export function randomHex(bytes: number): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, '0')).join(
    '',
  );
}

/** An id that cannot be guessed, such as `mon_3f9c…`. */
export function newId(prefix: string): string {
  return `${prefix}_${randomHex(10)}`;
}
