import { looksRandom } from './credentials.ts';

const MASK = '***';
/** Shorter values (a port, a region) are settings, and masking them would garble what is printed. */
const MIN_SECRET = 8;

/** Whether a path segment or an argument may be a credential. It errs toward yes. */
export function looksLikeToken(text: string): boolean {
  return text.length >= MIN_SECRET && (/^(sk|pk|tok|key|pat)[-_]|token|secret/i.test(text) || looksRandom(text));
}

export function mask(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret.replace(/\p{Cs}/gu, ''))])
    .sort((a, b) => b.length - a.length)
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

/** Origin and path, with what may be a credential masked. A variable that holds the origin is not one. */
export function maskedUrl(url: URL, secrets: readonly string[] = []): string {
  return url.origin + mask(url.pathname, [...secrets, ...url.pathname.split('/').filter(looksLikeToken)]);
}
