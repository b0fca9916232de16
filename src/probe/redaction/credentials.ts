/** A shorter value may be an ordinary word, and redacting it would change what a tool means. */
const MIN_CREDENTIAL_LENGTH = 12;

/** Headers, query parameters or environment variables. */
export type NamedValues = readonly [name: string, value: string][];

export const mentionsCredential = (name: string): boolean =>
  /key|token|secret|passw|auth|credential|cookie/i.test(name);

/**
 * Names that always hold a credential. One that only mentions the idea, such as `X-Auth-Type` or `PROJECT_KEY`, may
 * hold an ordinary setting that also appears in tools.
 */
const SURELY_CREDENTIAL =
  /passw|(token|secret|auth|authorization|credentials?|cookie|(?<!(project|space|team|partition|public).?)key)$/i;

export function looksRandom(text: string): boolean {
  const isRandom = (word: string): boolean =>
    word.length >= 24 || (word.length >= 8 && /\d./.test(word)) || /([a-z]+[A-Z]+){4}|(\d+[a-z]+){2}/.test(word);
  return text.split(/[^a-z\d]+/i).some(isRandom);
}

const isCredential = (name: string, value: string): boolean =>
  SURELY_CREDENTIAL.test(name) || (mentionsCredential(name) && looksRandom(value));

/** A header value as it is, and without its scheme (such as `Bearer`). */
export const withAndWithoutScheme = (value: string): string[] => [value, value.replace(/^\S+\s+/, '')];

export function credentialsAmong(named: NamedValues): string[] {
  return named
    .flatMap(([name, value]) => (isCredential(name, value) ? withAndWithoutScheme(value) : []))
    .filter((value) => value.length >= MIN_CREDENTIAL_LENGTH);
}
