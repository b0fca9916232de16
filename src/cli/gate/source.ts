import { homedir } from 'node:os';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { mentionsCredential } from '../../probe/redaction/credentials.ts';
import { looksLikeToken, redactedUrl, redactSecrets } from '../../probe/redaction/redact.ts';
import { usesGrant } from '../oauth/paths.ts';
import type { ProbeFlags } from '../options.ts';
import { shellWord } from '../shell.ts';
import { type Candidate, isTarget, type Target, uncheckedFromError } from '../targets/target.ts';
import type { LockedServer, Source } from './lock-file.ts';

export const folderOf = (lockPath: string): string => dirname(resolve(lockPath));

/** The path of a config as it is written in the lock, in a form that works on another machine. */
export function configPointer(file: string, lockPath: string): string {
  const fromLock = relative(folderOf(lockPath), file);
  const inHome = relative(homedir(), file);
  const isUsersOwn = fromLock.startsWith('..') && /^(\.[^./\\]|Library|AppData)/.test(inHome);
  return (isUsersOwn ? `~/${inHome}` : fromLock).replaceAll(sep, '/');
}

/** An option or assignment is judged by its name and its value. A file path is no secret, even with a random folder. */
export function mayHoldSecret(arg: string): boolean {
  const named = /^(-{1,2}[\w-]*|\w+(?==))/.exec(arg)?.[0] ?? '';
  if (mentionsCredential(named) || /^(-H|--header)$/.test(named) || /:\/\/.*[@?]/.test(arg)) return true;
  return !/^[^\s:=]+\.[a-z]{2,4}$/.test(arg) && looksLikeToken(arg);
}

export function addressOf({ name, server, listing, secrets = [] }: Target, lockPath: string): Source {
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

/** The credentials that a server was read with, as far as they were typed or stored and are not in its config. */
export function credentialsOf(target: Target, flags: ProbeFlags): Source {
  const headers = Object.entries(flags.header ?? {})
    .filter(([name, value]) => target.options.headers?.[name] === value)
    .map(([name]) => name);
  return {
    ...(headers.length > 0 && { headers: headers.sort() }),
    ...(usesGrant(target) && { signedIn: true }),
    ...(flags.cert && target.server instanceof URL && { clientCertificate: true }),
  };
}

/** What the user has to add to reach a server whose source the lock withholds. */
export function withheldHint(name: string, { origin, program }: Source): string | undefined {
  if (origin)
    return `its URL may hold a token, so the lock omits it: add --url ${shellWord(`${name}=URL`)} to verify and lock`;
  return program && `its arguments may hold a secret, so the lock omits them: add -- ${program} …`;
}

function missingCredentials({ headers = [], signedIn, clientCertificate }: Source, target: Target): string | undefined {
  const sent = target.options.headers ?? {};
  const absent = headers.filter((header) => sent[header] === undefined);
  if (absent.length > 0) return `it was locked with -H ${absent.join(' and ')}, which is missing now`;
  if (clientCertificate && !target.options.tls?.cert) return 'it was locked with --cert, which is missing now';
  return signedIn && !sent.authorization && !usesGrant(target)
    ? 'it was locked after a login, which is missing now'
    : undefined;
}

/**
 * Checks a server with the settings that it was locked with. With another protocol revision or fewer headers it may
 * list other tools, and that is not drift.
 */
export function withLockedSettings(candidate: Candidate, locked: LockedServer | undefined): Candidate {
  if (!isTarget(candidate)) return candidate;
  if (candidate.missingHeaderReason)
    return uncheckedFromError(candidate, new InputError(candidate.missingHeaderReason));
  if (!locked) return candidate;
  const { source, snapshot, connection } = locked;
  const {
    protocol_version = source.protocolVersion,
    offer_capabilities = source.offerCapabilities,
    thorough = Boolean(connection) && candidate.server instanceof URL,
  } = candidate.options;
  return {
    ...candidate,
    // A server that did not let every opening through is spared them. Only `lock` tries them again.
    settings: connection?.partial && candidate.options.thorough === undefined ? { openings: {} } : undefined,
    options: {
      ...candidate.options,
      protocol_version,
      offer_capabilities,
      thorough,
      had_tools: snapshot.tools.length > 0,
    },
    missingHeaderReason: missingCredentials(source, candidate),
  };
}
