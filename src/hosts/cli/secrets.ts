const MASK = '***';
/** Shorter values (a port, a region) are settings, and masking them would garble what is printed. */
const SHORTEST_SECRET = 8;

/** Whether a path segment or an argument may be a credential. It errs toward yes. */
export function looksLikeToken(text: string): boolean {
  if (text.length < SHORTEST_SECRET) return false;
  if (/^(sk|pk|tok|key|pat)[-_]|token|secret/i.test(text)) return true;
  const words = text.split(/[^a-z\d]+/i);
  const isRandom = (word: string): boolean =>
    word.length >= 24 || (word.length >= 8 && /\d./.test(word)) || /([a-z]+[A-Z]+){4}|(\d+[a-z]+){2}/.test(word);
  return words.some(isRandom);
}

export function mask(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret.replace(/\p{Cs}/gu, ''))])
    .sort((a, b) => b.length - a.length)
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** Origin and path, with what may be a credential masked. A variable that holds the origin is not one. */
export function maskedUrl(url: URL, secrets: readonly string[] = []): string {
  return url.origin + mask(url.pathname, [...secrets, ...url.pathname.split('/').filter(looksLikeToken)]);
}
