// `--url NAME=URL` and `-- COMMAND`, which read a locked server somewhere else for one run.
import { InputError } from '../../base/errors.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import type { ProbeFlags } from '../options.ts';
import { applyFlags } from '../targets/collect.ts';
import { commandTarget } from '../targets/from-arguments.ts';
import { type Candidate, isTarget, type Target } from '../targets/target.ts';
import { note } from '../terminal.ts';
import type { Lock } from './lock-file.ts';
import { serverNames } from './names.ts';

export interface OverrideFlags {
  url?: string[];
  /** The server that `-- COMMAND` stands in for. */
  commandFor?: string;
}

/** The URL or command to use for a server, by its name. */
export type Overrides = Map<string, Target['server']>;

function parseUrlOverride(text: string, names: string[]): [string, URL] {
  const [, written] = /^((?:(?!:\/\/)[^=?])+)=./s.exec(text) ?? [];
  // A server's name may itself hold an equals sign.
  const name = names.findLast((known) => text.startsWith(`${known}=`)) ?? written;
  if (!name) throw new InputError(`--url takes NAME=URL. The lock has: ${names.join(', ')}.`);
  return [name, parseEndpoint(text.slice(name.length + 1))];
}

/** The server that a command stands in for: the only one, the only stdio one, or else the one of the command's name. */
function serverOfCommand(commandName: string, { servers }: Lock): string {
  const commands = [...servers].filter(([, { source }]) => source.command || source.program).map(([name]) => name);
  const [only, ...others] = servers.size === 1 ? servers.keys() : commands;
  return only && others.length === 0 ? only : commandName;
}

export function parseOverrides({ url: urls, commandFor }: OverrideFlags, command: string[], lock: Lock): Overrides {
  const names = [...lock.servers.keys()];
  const overrides: Overrides = new Map(urls?.map((text) => parseUrlOverride(text, names)));
  serverNames('--url', [...overrides.keys()], names);
  if (commandFor && command.length === 0) throw new InputError('--command-for needs -- COMMAND.');
  if (command.length === 0) return overrides;
  const { name, server } = commandTarget(command);
  const intended = commandFor ?? serverOfCommand(name, lock);
  serverNames(commandFor ? '--command-for' : '-- COMMAND (name its server with --command-for)', [intended], names);
  return overrides.set(intended, server);
}

/** A config's headers were given for its own origin, and do not follow the server to another. */
function withOverride(candidate: Candidate, server: Target['server'] | undefined): Candidate {
  if (!server) return candidate;
  const { name } = candidate;
  if (!isTarget(candidate)) return { name, server, options: {} };
  const origins = [server, candidate.server].map((address) => address instanceof URL && address.origin);
  if (origins[0] === origins[1]) return { ...candidate, server };
  const { headers = {}, ...options } = candidate.options;
  if (Object.keys(headers).length > 0) note(`${name}: its headers are not sent to another origin; -H gives new ones`);
  return { name, server, options, secrets: candidate.secrets, driftIgnore: candidate.driftIgnore };
}

/** Applies the overrides and the flags. `-H` goes to the overridden servers, or else to those that were locked with it. */
export function lockedTargets(
  candidates: Candidate[],
  lock: Lock,
  overrides: Overrides,
  flags: ProbeFlags,
): Promise<Candidate[]> {
  const takesTypedHeaders = ({ name }: Target): boolean =>
    overrides.size > 0 ? overrides.has(name) : Boolean(lock.servers.get(name)?.source.headers);
  const located = candidates.map((candidate) => {
    const moved = withOverride(candidate, overrides.get(candidate.name));
    const { protocolVersion } = flags;
    const isSameRevision = !protocolVersion || protocolVersion === lock.servers.get(moved.name)?.source.protocolVersion;
    // Offered another revision, a server connects in another way, and that is not drift.
    return isSameRevision || !isTarget(moved) ? moved : { ...moved, options: { ...moved.options, thorough: false } };
  });
  return applyFlags(located, flags, takesTypedHeaders);
}
