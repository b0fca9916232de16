/** A shorter value may be an ordinary word, and masking it would change what a tool means. */
const MIN_CREDENTIAL = 12;

/** Headers, query parameters or environment variables. */
export type Named = readonly [name: string, value: string][];

export const namesCredential = (name: string): boolean => /key|token|secret|passw|auth|credential|cookie/i.test(name);

/** A name that only mentions one, such as `X-Auth-Type` or `PROJECT_KEY`, may hold a setting that tools repeat. */
const SURELY_CREDENTIAL =
  /passw|(token|secret|auth|authorization|credentials?|cookie|(?<!(project|space|team|partition|public).?)key)$/i;

export function looksRandom(text: string): boolean {
  const isRandom = (word: string): boolean =>
    word.length >= 24 || (word.length >= 8 && /\d./.test(word)) || /([a-z]+[A-Z]+){4}|(\d+[a-z]+){2}/.test(word);
  return text.split(/[^a-z\d]+/i).some(isRandom);
}

const isCredential = (name: string, value: string): boolean =>
  SURELY_CREDENTIAL.test(name) || (namesCredential(name) && looksRandom(value));

/** A value, and its token without the scheme. */
export const spellings = (value: string): string[] => [value, value.replace(/^\S+\s+/, '')];

export function credentialsAmong(named: Named): string[] {
  return named
    .flatMap(([name, value]) => (isCredential(name, value) ? spellings(value) : []))
    .filter((value) => value.length >= MIN_CREDENTIAL);
}
