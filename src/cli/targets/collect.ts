import { InputError } from '../../base/errors.ts';
import type { CheckOptions } from '../../hosts/node/checks/check.ts';
import type { Operands, ProbeFlags, TargetFlags } from '../options.ts';
import { tlsOptionsOf } from '../tls-files.ts';
import { commandTarget, urlTarget } from './from-arguments.ts';
import { type Candidate, isTarget, type Target, withUniqueNames } from './target.ts';

async function optionsOf(flags: ProbeFlags): Promise<CheckOptions> {
  const options: CheckOptions = {
    timeout: flags.timeout,
    protocol_version: flags.protocolVersion,
    strict_protocol_version: flags.strictProtocolVersion,
    expected_tools: flags.expect,
    ...(await tlsOptionsOf(flags)),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

/**
 * A header may be a credential, so it goes only to the targets that `meantFor` selects. If that selects none, it goes
 * to all of them, provided that they share one origin.
 */
function headerRecipients(candidates: Candidate[], meantFor: (target: Target) => boolean): Set<Target> {
  const remote = candidates.filter(isTarget).filter(({ server }) => server instanceof URL);
  const meant = remote.filter(meantFor);
  if (meant.length > 0) return new Set(meant);
  if (new Set(remote.map(({ server }) => (server as URL).origin)).size <= 1) return new Set(remote);
  throw new InputError("-H would send one header to several origins. Put it in that server's entry in its config.");
}

/** Flags win over what a file says. */
export async function applyFlags(
  candidates: Candidate[],
  flags: ProbeFlags,
  headersMeantFor: (target: Target) => boolean = ({ secrets }) => !secrets,
): Promise<Candidate[]> {
  const given = await optionsOf(flags);
  const recipients = flags.header && headerRecipients(candidates, headersMeantFor);
  return candidates.map((candidate) => {
    if (!isTarget(candidate)) return candidate;
    const options = { ...candidate.options, ...given };
    if (given.tls) options.tls = { ...candidate.options.tls, ...given.tls };
    if (!recipients?.has(candidate)) return { ...candidate, tlsFlags: flags, options };
    return {
      ...candidate,
      tlsFlags: flags,
      missingHeaderReason: undefined,
      oauth: flags.header?.authorization ? undefined : candidate.oauth,
      options: { ...options, headers: { ...options.headers, ...flags.header } },
    };
  });
}

/** The servers that a command line names, in the order given. */
export async function collectTargets(
  { urls, command, filePositions }: Operands,
  flags: TargetFlags,
): Promise<Candidate[]> {
  const file = urls.find((url) => /^[^/]*\.(jsonc?|ya?ml|toml|txt)$|^\.{0,2}\//i.test(url));
  if (file) throw new InputError(`${file} looks like a file: pass it as --from ${file}`);
  const groups: Candidate[][] = urls.map((url) => [urlTarget(url)]);
  for (const [index, path] of (flags.from ?? []).entries()) {
    const listed = await (await import('./from-file.ts')).fileCandidates(path, flags.allowStdio);
    groups.splice((filePositions[index] ?? urls.length) + index, 0, listed);
  }
  if (command.length > 0) groups.push([commandTarget(command)]);
  return applyFlags(withUniqueNames(groups.flat()), flags);
}
