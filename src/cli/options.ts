import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../base/duration.ts';
import { InputError } from '../base/errors.ts';
import { HOUR_MS } from '../base/time.ts';
import { SEVERITIES, type Severity } from '../drift/model/severity.ts';
import { parseHeaders } from '../probe/endpoint.ts';
import { REVISIONS, type Revision } from '../probe/vocabulary.ts';

export interface TlsFlags {
  insecure?: boolean;
  /** Paths of PEM files. */
  ca?: string;
  cert?: string;
  key?: string;
}

export interface ProbeFlags extends TlsFlags {
  header?: Record<string, string>;
  timeout?: number;
  protocolVersion?: Revision;
  strictProtocolVersion?: boolean;
  expect?: string[];
  verbose?: boolean;
}

export interface TargetFlags extends ProbeFlags {
  from?: string[];
  allowStdio?: boolean;
}

export interface CallFlags {
  call?: string[];
  allowSideEffects?: boolean;
}

const FORMATS = ['text', 'json', 'markdown', 'github', 'junit'] as const;
export type Format = (typeof FORMATS)[number];

export interface ReportFlags {
  failOn: Severity;
  allowTextChanges?: boolean;
  only?: string[];
  usage?: string[];
  all?: boolean;
  format: Format;
  summary?: string;
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const splitNames = (value: string): string[] => value.split(/[,\r\n]/).flatMap((name) => name.trim() || []);

export function commaSeparated(value: string, earlier: string[] = []): string[] {
  const names = splitNames(value);
  if (names.length === 0) throw new InvalidArgumentError('Give at least one name.');
  return [...earlier, ...names];
}

// Throws `InputError`, because commander's own error would repeat the value.
function addHeader(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^:]+):(.*)$/s.exec(text) ?? [];
  if (!name) throw new InputError("A header needs a name and a colon: -H 'Name: value'.");
  return { ...earlier, ...parseHeaders({ [name.trim()]: value }) };
}

function parseTimeout(text: string): number {
  if (/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError(`Add a unit, as in ${text}s.`);
  let ms: number;
  try {
    ms = parseDuration(text, 'ms');
  } catch {
    throw new InvalidArgumentError('Give a duration such as 500ms, 15s or 2m.');
  }
  if (ms < 1 || ms > HOUR_MS) throw new InvalidArgumentError('It must be from 1ms to 1h.');
  return ms;
}

export const headerOption = (): Option =>
  new Option('-H, --header <header>', "send 'Name: value'; repeat for more").argParser(addHeader);

/** `keyOption` replaces the usual `--key`, for a command in which that flag has a second meaning. */
export function addTlsOptions(command: Command, keyOption?: Option): Command {
  return command
    .option('--ca <file>', 'also trust the certificate authorities in this PEM file')
    .option('--cert <file>', 'a client certificate for mutual TLS, in PEM')
    .addOption(keyOption ?? new Option('--key <file>', "that certificate's private key, if it is in a file of its own"))
    .option('--insecure', 'do not verify TLS certificates (unsafe)');
}

export const timeoutOption = (): Option =>
  new Option('--timeout <duration>', 'time for each whole check (default: 15s)').argParser(parseTimeout);

export const verboseOption = (): Option =>
  new Option('-v, --verbose', 'show the exchange on standard error, secrets masked');

export function addProbeOptions(command: Command, keyOption?: Option): Command {
  command
    .addOption(headerOption())
    .addOption(timeoutOption())
    .addOption(new Option('--protocol-version <revision>', 'offer this revision').choices(REVISIONS))
    .option('--strict-protocol-version', 'fail if the server settles on another revision')
    .option('--expect <tools>', 'fail unless these tools are listed: a,b', commaSeparated);
  return addTlsOptions(command, keyOption)
    .addOption(verboseOption())
    .hook('preAction', () => {
      const flags = command.opts<ProbeFlags>();
      if (flags.strictProtocolVersion && !flags.protocolVersion) {
        throw new InputError('--strict-protocol-version needs --protocol-version.');
      }
    });
}

export const allowStdioOption = (): Option => new Option('--allow-stdio', 'run the commands that a file lists');

export function addTargetOptions(command: Command): Command {
  command
    .usage('[options] [url...] [-- command...]')
    .argument('[url...]', 'an endpoint, https if it has no scheme; NAME=URL names it')
    .option('--from <file>', "a list of URLs, mcp-lookout.yaml or a client's MCP config; - is standard input", repeated)
    .addOption(allowStdioOption());
  return addProbeOptions(command);
}

export function addCallOptions(command: Command): Command {
  return command
    .option('--call <tool=json>', 'call a read-only tool with these arguments; repeat for more', repeated)
    .option('--allow-side-effects', 'let --call reach a tool that does not declare itself read-only');
}

export function addOverrideOptions(command: Command): Command {
  return command
    .option('--url <name=url>', 'read this locked server at another URL, such as a preview; repeat for more', repeated)
    .option('--command-for <name>', 'read this locked server by running the command after --');
}

export const allOption = (): Option => new Option('--all', 'list every change, where some would only be counted');

export const ignoreOption = (description: string): Option =>
  new Option('--ignore <glob>', `${description}: PART[:NAME[/PATH]]; repeat for more`).argParser(repeated);

export function addReportOptions(command: Command): Command {
  return command
    .addOption(new Option('--fail-on <severity>', 'fail on this and above').choices(SEVERITIES).default('risky'))
    .option('--allow-text-changes', 'pass although descriptions or instructions have changed')
    .option('--only <tools>', 'count only the changes of these tools: search,list_*,docs:fetch', commaSeparated)
    .option(
      '--usage <path>',
      'pass the breaks that no call recorded in this file or folder meets; repeat for more',
      repeated,
    )
    .addOption(allOption())
    .addOption(new Option('--format <format>', 'how to report').choices(FORMATS).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--summary <file>', 'also append a Markdown report to this file');
}

export const DEFAULT_LOCK_PATH = 'mcp-lookout.lock.json';

export const lockOption = (): Option => new Option('--lock <file>', 'the lock file').default(DEFAULT_LOCK_PATH);

export interface Operands {
  urls: string[];
  /** What followed `--`. */
  command: string[];
  /** For each `--from`, the number of URLs typed before it. */
  filePositions: number[];
}

function positionsOfFiles(urls: string[]): number[] {
  const positions: number[] = [];
  let typed = 0;
  for (const word of process.argv) {
    if (word === '--from' || word.startsWith('--from=')) positions.push(typed);
    else if (word === urls[typed]) typed++;
  }
  return positions;
}

/** Commander passes the URLs and the command after `--` as one list, and does not say where the options stood. */
export function splitOperands(operands: string[]): Operands {
  const dashes = process.argv.indexOf('--');
  const command = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  const urls = operands.slice(0, operands.length - command.length);
  return { urls, command, filePositions: positionsOfFiles(urls) };
}
