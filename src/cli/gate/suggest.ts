// The `lock` command that a report suggests. It reaches the servers as `verify` just did, so it works when pasted.
import { redactedUrl } from '../../probe/redaction/redact.ts';
import { DEFAULT_LOCK_PATH, type TargetFlags } from '../options.ts';
import { commandLine, SecretWords, shellOption, shellWord, tlsWords } from '../shell.ts';
import { type Candidate, isTarget, type Target } from '../targets/target.ts';
import type { Overrides } from './overrides.ts';
import { mayHoldSecret } from './source.ts';

export interface Suggestion {
  command: string;
  /** The shell variables in it that stand for secrets and must be set first, each with its meaning. */
  unset: Map<string, string>;
}

/** How `verify` reached its servers. */
export interface VerifyRun {
  flags: TargetFlags & { lock: string; service?: string };
  targets: Candidate[];
  overrides: Overrides;
}

function flagWords(flags: TargetFlags): string[] {
  const valued = {
    '--timeout': flags.timeout && (flags.timeout % 1000 ? `${flags.timeout}ms` : `${flags.timeout / 1000}s`),
    '--protocol-version': flags.protocolVersion,
  };
  return [
    ...(flags.allowStdio ? ['--allow-stdio'] : []),
    ...tlsWords(flags),
    ...Object.entries(valued).flatMap(([flag, value]) => (value ? shellOption(flag, value) : [])),
  ];
}

/** Only the headers that went to one of these servers: the others were meant for another origin. */
function headerWords(header: Record<string, string>, targets: Target[], secrets: SecretWords): string[] {
  return Object.entries(header)
    .filter(([name, value]) => targets.some(({ options }) => options.headers?.[name] === value))
    .map(([name, value]) => {
      const [, scheme = '', secret = value] = /^((?:Bearer|Basic) )(.+)/is.exec(value) ?? [];
      return `-H ${secrets.word(`${name}: ${scheme}`, secret, `${name} ${scheme ? 'token' : 'header'}`)}`;
    });
}

function overrideWords(overrides: Overrides, secrets: SecretWords): string[] {
  const urls: string[] = [];
  const command: string[] = [];
  for (const [name, server] of overrides) {
    if (server instanceof URL) {
      const isPlain = redactedUrl(server) === server.href;
      const word = isPlain ? shellWord(`${name}=${server}`) : secrets.word(`${name}=`, server.href, `${name} URL`);
      urls.push(shellOption('--url', name, word));
      continue;
    }
    const { args = [] } = server;
    const words = args.map((arg, index) => {
      const isOption = (word = ''): boolean => /^-[\w-]*$/.test(word);
      const previous = args[index - 1] ?? '';
      const isSecret = !isOption(arg) && (mayHoldSecret(arg) || (isOption(previous) && mayHoldSecret(previous)));
      return isSecret ? secrets.word('', arg, `argument ${index + 1}`) : shellWord(arg);
    });
    command.push(shellOption('--command-for', name), '--', shellWord(server.command), ...words);
  }
  return [...urls, ...command];
}

export function suggestLock({ flags, targets, overrides }: VerifyRun, update: string[], remove: string[]): Suggestion {
  const secrets = new SecretWords();
  const updated = targets.filter(isTarget).filter(({ name }) => update.includes(name));
  const words = [
    ...(flags.lock === DEFAULT_LOCK_PATH ? [] : [shellOption('--lock', flags.lock)]),
    ...remove.map((name) => shellOption('--remove', name)),
    ...update.map((name) => shellOption('--update', name)),
    ...(update.length > 0 ? flagWords(flags) : []),
    ...headerWords(flags.header ?? {}, updated, secrets),
    ...overrideWords(new Map([...overrides].filter(([name]) => update.includes(name))), secrets),
  ];
  return { command: commandLine('lock', ...words), unset: secrets.unset };
}
