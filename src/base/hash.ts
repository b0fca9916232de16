/** SHA-256 of the UTF-8 text, which may come in pieces, as hex. The host supplies a fast one. */
export type Sha256 = (text: string | readonly string[]) => string;
