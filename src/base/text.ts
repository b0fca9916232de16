const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** For a file that starts with these bytes. Windows PowerShell's `>` writes UTF-16. */
export function decoderFor(bytes: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8');
}

/** Encodes the text only where its length leaves doubt: a UTF-16 unit takes from one to three bytes. */
export function exceedsBytes(text: string, bytes: number): boolean {
  return text.length > bytes || (text.length * 3 > bytes && byteLength(text) > bytes);
}

/** At most `maxLength` UTF-16 units including the mark, never splitting a character. */
export function truncate(text: string, maxLength: number, mark = '…'): string {
  return text.length <= maxLength
    ? text
    : text.slice(0, maxLength - mark.length).replace(/[\ud800-\udbff]$/, '') + mark;
}

export function plural(count: number, noun: string, format: (count: number) => string = String): string {
  return `${format(count)} ${noun}${count === 1 ? '' : 's'}`;
}
