import { credentialsAmong, looksRandom, type NamedValues } from './credentials.ts';

/** Shorter values (a port, a region) are settings, and redacting them would garble what is printed. */
const MIN_SECRET_LENGTH = 8;

/** Whether a path segment or an argument may be a credential. When in doubt, it says yes. */
export function looksLikeToken(text: string): boolean {
  return text.length >= MIN_SECRET_LENGTH && (/^(sk|pk|tok|key|pat)[-_]|token|secret/i.test(text) || looksRandom(text));
}

/** Lone surrogates are dropped, because `encodeURIComponent` throws on them. */
const urlEncoded = (text: string): string => encodeURIComponent(text.replace(/\p{Cs}/gu, ''));

/** The ways to write text in a JSON string: plain, with the base64 signs escaped as PHP, Gson or .NET do, or in a URL. */
function jsonEncodings(text: string): string[] {
  const plain = JSON.stringify(text).slice(1, -1);
  const escaped = [plain.replaceAll('/', '\\/'), plain.replaceAll('=', '\\u003d'), plain.replaceAll('+', '\\u002B')];
  return [plain, ...escaped, urlEncoded(text)];
}

/** Replaces the longest secret first, so that one that contains another leaves nothing behind. */
function createReplacer(secrets: readonly string[]): (text: string) => string {
  const longestFirst = [...new Set(secrets)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((redacted, secret) => redacted.replaceAll(secret, '***'), text);
}

/** Makes a function that redacts the credentials among these values from JSON that a server sends back. */
export function createJsonRedactor(named: NamedValues): (json: string) => string {
  // A value of digits alone may come back as a JSON number, and `***` there would make the JSON invalid.
  const credentials = credentialsAmong(named).filter((value) => /[a-z]/i.test(value));
  return createReplacer(credentials.flatMap(jsonEncodings));
}

/** Redacts secrets, plain or URL-encoded, from text that is about to be printed. */
export function redactSecrets(text: string, secrets: readonly string[]): string {
  const longEnough = secrets.filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  return createReplacer(longEnough.flatMap((secret) => [secret, urlEncoded(secret)]))(text);
}

/** Origin and path, with possible credentials in the path redacted. The origin is kept even if a variable supplied it. */
export function redactedUrl(url: URL, secrets: readonly string[] = []): string {
  return url.origin + redactSecrets(url.pathname, [...secrets, ...url.pathname.split('/').filter(looksLikeToken)]);
}
