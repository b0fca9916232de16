import { InputError } from '../../base/errors.ts';
import type { CheckOptions, StdioTarget } from '../../hosts/node/checks/check.ts';
import type { OAuthSettings } from '../../oauth/grant.ts';
import type { Observation, ProbeSettings } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import { EXIT, type ExitStatus } from '../exit-status.ts';
import type { TlsFlags } from '../options.ts';

/** The file that lists a server, and its name there. */
interface Listing {
  file: string;
  name: string;
}

/** A server that is ready to be checked. */
export interface Target {
  name: string;
  server: URL | StdioTarget;
  options: CheckOptions;
  /** Probe settings that the library's options do not offer. */
  settings?: ProbeSettings;
  /** Absent for a target that was given on the command line. */
  listing?: Listing;
  /** For a config entry: the values that came from outside the file, which are masked in all output. */
  secrets?: string[];
  /** Why we cannot send a header that the client would send. Without it, the server may list different tools. */
  missingHeaderReason?: string;
  /** The flags that its TLS options came from, for a suggested command. */
  tlsFlags?: TlsFlags;
  /** An authorization challenge counts as healthy for this server. */
  expectAuth?: boolean;
  /** The OAuth client that its config names. */
  oauth?: OAuthSettings | null;
  /** Its monitor's `drift_ignore`. */
  driftIgnore?: string[];
}

/** A server that is not checked, and the exit status that results. */
export interface Unchecked {
  name: string;
  listing?: Listing;
  reason: string;
  exit: ExitStatus;
}

export type Candidate = Target | Unchecked;

export const isTarget = (candidate: Candidate): candidate is Target => 'server' in candidate;

export interface Checked {
  name: string;
  target: Target;
  /** With the target's secrets redacted. */
  result: CheckResult;
  /** All that the probe saw. It is not redacted, so do not print it. */
  observation: Observation;
}

export type Outcome = Checked | Unchecked;

export const isChecked = (outcome: Outcome): outcome is Checked => 'result' in outcome;

/** The server asks for OAuth, and no credentials were given. */
export function needsLogin({ target, result }: Checked): boolean {
  const hasCredentials = target.options.headers?.authorization || target.oauth?.client_secret;
  return result.error?.code === 'auth_required' && result.auth?.method === 'oauth' && !hasCredentials;
}

export const STDIO_NOT_ALLOWED = 'it runs a command, which needs --allow-stdio';

/** Turns an `InputError` into an unchecked target, so that one bad entry does not stop the others. */
export function uncheckedFromError({ name, listing }: Pick<Candidate, 'name' | 'listing'>, error: unknown): Unchecked {
  if (!(error instanceof InputError)) throw error;
  return { name, listing, reason: error.message, exit: EXIT.badInput };
}

export function withUniqueNames(candidates: Candidate[]): Candidate[] {
  const own = new Set(candidates.map(({ name }) => name));
  const counts = new Map<string, number>();
  return candidates.map((candidate) => {
    let count = (counts.get(candidate.name) ?? 0) + 1;
    while (count > 1 && own.has(`${candidate.name}-${count}`)) count++;
    counts.set(candidate.name, count);
    return count === 1 ? candidate : { ...candidate, name: `${candidate.name}-${count}` };
  });
}
