import { homedir } from 'node:os';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import { mentionsCredential } from '../../probe/redaction/credentials.ts';
import { looksLikeToken, redactedUrl, redactSecrets } from '../../probe/redaction/redact.ts';
import { fromHome } from '../client-config/template.ts';
import { EXIT } from '../exit-status.ts';
import { usesGrant } from '../oauth/paths.ts';
import type { ProbeFlags } from '../options.ts';
import { fileCandidates } from '../targets/from-file.ts';
import { type Candidate, isTarget, STDIO_NOT_ALLOWED, type Target, uncheckedFromError } from '../targets/target.ts';
import type { Lock, Source } from './lock-file.ts';

const folderOf = (lockPath: string): string => dirname(resolve(lockPath));

/** The path of a config as it is written in the lock, in a form that works on another machine. */
export function configPointer(file: string, lockPath: string): string {
  const fromLock = relative(folderOf(lockPath), file);
  const inHome = relative(homedir(), file);
  const isUsersOwn = fromLock.startsWith('..') && /^(\.[^./\\]|Library|AppData)/.test(inHome);
  return (isUsersOwn ? `~/${inHome}` : fromLock).replaceAll(sep, '/');
}

/** An option or assignment is judged by its name and its value. A file path is no secret, even with a random folder. */
function mayHoldSecret(arg: string): boolean {
  const named = /^(-{1,2}[\w-]*|\w+(?==))/.exec(arg)?.[0] ?? '';
  if (mentionsCredential(named) || /^(-H|--header)$/.test(named) || /:\/\/.*[@?]/.test(arg)) return true;
  return !/^[^\s:=]+\.[a-z]{2,4}$/.test(arg) && looksLikeToken(arg);
}

function addressOf({ name, server, listing, secrets = [] }: Target, lockPath: string): Source {
  if (listing && listing.file !== '-') {
    return { config: configPointer(listing.file, lockPath), entry: listing.name === name ? undefined : listing.name };
  }
  if (server instanceof URL) {
    return redactedUrl(server, secrets) === server.href ? { url: server.href } : { origin: server.origin };
  }
  const { command, args = [] } = server;
  const withheld = args.some((arg) => mayHoldSecret(arg) || redactSecrets(arg, secrets) !== arg);
  return withheld ? { program: basename(command) } : { command: [command, ...args] };
}

export function sourceOf(target: Target, flags: ProbeFlags, lockPath: string): Source {
  const headers = Object.entries(flags.header ?? {})
    .filter(([name, value]) => target.options.headers?.[name] === value)
    .map(([name]) => name);
  return {
    ...addressOf(target, lockPath),
    headers: headers.length > 0 ? headers.sort() : undefined,
    signedIn: usesGrant(target) || undefined,
    protocolVersion: flags.protocolVersion,
  };
}

/** What the user has to add to reach a server whose source the lock withholds. */
export function withheldHint(name: string, { origin, program }: Source): string | undefined {
  if (origin)
    return `its URL may hold a token, so the lock omits it: use verify --url ${name}=URL, and lock --update ${name} URL`;
  return program && `its arguments may hold a secret, so the lock omits them: add -- ${program} …`;
}

type Configs = (pointer: string) => Promise<Map<string, Candidate>>;

async function locate(name: string, source: Source, configs: Configs, allowStdio: boolean): Promise<Candidate> {
  if (source.config) {
    const listed = (await configs(source.config)).get(source.entry ?? name);
    if (!listed) throw new InputError(`${source.config} no longer lists it; drop it with: lock --remove ${name}`);
    return { ...listed, name };
  }
  if (source.url) return { name, server: parseEndpoint(source.url), options: {} };
  const [command, ...args] = source.command ?? [];
  if (!command) throw new InputError(withheldHint(name, source) ?? 'the lock does not say where it is');
  return allowStdio
    ? { name, server: { command, args }, options: {} }
    : { name, reason: STDIO_NOT_ALLOWED, exit: EXIT.ok };
}

/** The locked servers as they are to be reached today. Each config is read once. */
export function lockedCandidates(lock: Lock, lockPath: string, allowStdio = false): Promise<Candidate[]> {
  const read = new Map<string, ReturnType<Configs>>();
  const load: Configs = async (pointer) => {
    const candidates = await fileCandidates(resolve(folderOf(lockPath), fromHome(pointer)), allowStdio);
    return new Map(candidates.map((candidate) => [candidate.name, candidate]));
  };
  const configs: Configs = (pointer) => {
    const config = read.get(pointer) ?? load(pointer);
    read.set(pointer, config);
    return config;
  };
  return Promise.all(
    [...lock].map(([name, { source }]) =>
      locate(name, source, configs, allowStdio).catch((error) => uncheckedFromError({ name }, error)),
    ),
  );
}

function missingCredentials({ headers = [], signedIn }: Source, target: Target): string | undefined {
  const sent = target.options.headers ?? {};
  const absent = headers.filter((header) => sent[header] === undefined);
  if (absent.length > 0) return `it was locked with -H ${absent.join(' and ')}, which is missing now`;
  return signedIn && !sent.authorization && !usesGrant(target)
    ? 'it was locked after a login, which is missing now'
    : undefined;
}

/**
 * Checks a server with the settings that it was locked with. With another protocol revision or fewer headers it may
 * list other tools, and that is not drift.
 */
export function withLockedSettings(candidate: Candidate, lock: Lock): Candidate {
  if (!isTarget(candidate)) return candidate;
  if (candidate.missingHeaderReason)
    return uncheckedFromError(candidate, new InputError(candidate.missingHeaderReason));
  const { source, tools } = lock.get(candidate.name) ?? { source: {}, tools: [] };
  const protocol_version = candidate.options.protocol_version ?? source.protocolVersion;
  return {
    ...candidate,
    options: { ...candidate.options, protocol_version, had_tools: tools.length > 0 },
    missingHeaderReason: missingCredentials(source, candidate),
  };
}
