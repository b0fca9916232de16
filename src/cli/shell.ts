import { shellQuote } from '../compat/shell-quote.ts';
import { displayUrl } from '../probe/endpoint.ts';
import { redactedUrl } from '../probe/redaction/redact.ts';
import type { TlsFlags } from './options.ts';
import type { Target } from './targets/target.ts';
import { jsonLine, safe } from './terminal.ts';

// Commands that a report suggests. They are written for a POSIX shell, and need no further escaping for a terminal.

/** Shorter values, such as `1` or `true`, are in many variables by chance. */
const MIN_VARIABLE_LENGTH = 8;

/** One argument, with escapes for what a terminal must not be sent. */
export function shellWord(text: string): string {
  if (safe(text) === text) return shellQuote(text);
  return `$'${jsonLine(text).slice(1, -1).replaceAll("'", "\\'")}'`;
}

/** An option and its value, written as `word`. They are joined if the value would be taken for another option. */
export function shellOption(flag: string, value: string, word = shellWord(value)): string {
  return `${flag}${value.startsWith('-') ? '=' : ' '}${word}`;
}

/** With `:?`, the shell refuses to run the command while the variable is unset. */
const requiredVariable = (name: string): string => `"\${${name}:?}"`;

export const commandLine = (...words: string[]): string => ['mcp-lookout', ...words].join(' ');

/** The TLS flags of this run, to repeat in another. Without `--cert`, `--key` is an API key. */
export function tlsWords({ insecure, ca, cert, key }: TlsFlags = {}): string[] {
  const files = Object.entries({ '--ca': ca, '--cert': cert, '--key': cert && key });
  return [
    ...(insecure ? ['--insecure'] : []),
    ...files.flatMap(([flag, path]) => (path ? shellOption(flag, path) : [])),
  ];
}

/** A grant belongs to a URL without its query. A path that may hold a token is not printed, since reports get posted. */
export function loginCommand({ server, secrets, tlsFlags }: Target): string {
  const isPlain = server instanceof URL && redactedUrl(server, secrets) === displayUrl(server);
  return commandLine(
    'login',
    isPlain ? shellWord(displayUrl(server)) : requiredVariable('SERVER_URL'),
    ...tlsWords(tlsFlags),
  );
}

/** Writes secrets as shell variables, since reports get posted. */
export class SecretWords {
  /** The variables that the user must set before running the command, and what each stands for. */
  readonly unset = new Map<string, string>();

  /** The argument `prefix + secret`. It names the variable that holds the secret now, or else one to be set. */
  word(prefix: string, secret: string, meaning: string): string {
    const start = prefix && shellWord(prefix);
    const [holder] =
      Object.entries(process.env).find(
        ([name, value]) => value === secret && secret.length >= MIN_VARIABLE_LENGTH && /^[a-z]\w*$/i.test(name),
      ) ?? [];
    if (holder) return `${start}"$${holder}"`;
    const base = meaning
      .toUpperCase()
      .replace(/[^A-Z\d]+/g, '_')
      .replace(/^(?![A-Z])/, 'V');
    const name = this.unset.has(base) ? `${base}_${this.unset.size + 1}` : base;
    this.unset.set(name, meaning);
    return start + requiredVariable(name);
  }
}
