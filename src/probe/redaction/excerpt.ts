import { label } from '../findings/catalogue.ts';
import { redactSecrets } from './redact.ts';

const MAX_LENGTH = 300;
/** Far more than is shown, so that a secret which starts within the excerpt is whole when it is redacted. */
const MAX_SCANNED_LENGTH = 32_768;

/** The server's own secrets, which error messages often hold: in a connection string, after a name, or random text. */
const LIKELY_SECRETS = [
  /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/]{1,256}(?=@)/g,
  /(?<=(?:key|token|secret|password|passwd|pwd)\\?["']?(?:=|: ?\\?["']))[^\s&"'\\,;]+/gi,
  /(?<=\b(?:Bearer|Basic) )[\w+/=.~-]{12,}/g,
];
const LONG_WORD = /[\w-]{20,}/g;

/** A short, printable, single line of what a server said, without `secrets` or anything else that looks like one. */
export function excerpt(text: string, secrets: readonly string[]): string {
  const known = redactSecrets(text.slice(0, MAX_SCANNED_LENGTH), secrets);
  const line = known
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 4 * MAX_LENGTH);
  const redacted = LIKELY_SECRETS.reduce((rest, pattern) => rest.replace(pattern, '***'), line);
  const withoutRandom = redacted.replace(LONG_WORD, (word) => (/\d[a-z]+\d|[a-z]\d+[a-z]/i.test(word) ? '***' : word));
  return label(withoutRandom, MAX_LENGTH);
}
