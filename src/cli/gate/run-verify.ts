import { InputError } from '../../base/errors.ts';
import { EXIT, type ExitStatus } from '../exit-status.ts';
import type { CallFlags, ProbeFlags, ReportFlags } from '../options.ts';
import { report } from '../reports/report.ts';
import type { Advice } from '../reports/verdict.ts';
import { withTypedCalls } from '../targets/calls.ts';
import { isTarget, type Target } from '../targets/target.ts';
import { compareServer, type GateResult, notCompared, type ObservedServer, withNewPartsNoted } from './comparison.ts';
import { type JudgedServer, judgeServer } from './judge.ts';
import { readLive } from './live.ts';
import { type Inventory, lockedEntries, needsStdio, takeInventory, type UnlockedServer } from './locate.ts';
import { baselineOf, type Lock, readLock } from './lock-file.ts';
import { serverNames } from './names.ts';
import { narrowToTools, requireKnownTools } from './only.ts';
import { lockedTargets, type OverrideFlags, parseOverrides } from './overrides.ts';
import { suggestLock, type VerifyRun } from './suggest.ts';
import { withUsage } from './usage.ts';

export interface VerifyFlags extends ProbeFlags, ReportFlags, CallFlags, OverrideFlags {
  lock: string;
  optional?: string[];
  allowStdio?: boolean;
  service?: string;
}

function unlockedResult({ candidate, config, skipReason }: UnlockedServer): ObservedServer {
  if (skipReason) return notCompared(candidate.name, 'skipped', skipReason, EXIT.ok);
  const obstacle = isTarget(candidate) || needsStdio(candidate) ? '' : ` It cannot be locked yet: ${candidate.reason}`;
  return notCompared(candidate.name, 'not_locked', `${config} lists it.${obstacle}`, EXIT.gateFailed);
}

/** The servers that the lock's configs list, or may list, and the lock does not hold. */
function unlockedResults(lock: Lock, { unlocked, unreadable }: Inventory, isProbed: boolean): GateResult[] {
  // A probed server of an unreadable config reports that config's error itself.
  const unreported = [...unreadable].filter(([config]) => !isProbed || lockedEntries(lock, config).size === 0);
  return [
    ...unlocked.map(unlockedResult),
    ...unreported.map(([config, cause]) =>
      notCompared(config, 'skipped', `any server that was added to this file is unknown. ${cause}`, EXIT.ok),
    ),
  ].map((server) => compareServer(undefined, server));
}

function adviceFor(servers: JudgedServer[], { unlisted, unlocked }: Inventory, run: VerifyRun): Advice | undefined {
  const lockable = unlocked.filter(
    ({ candidate, skipReason }) => !skipReason && (isTarget(candidate) || needsStdio(candidate)),
  );
  const update = [
    ...servers.filter(({ failing }) => failing.length > 0).map(({ name }) => name),
    ...lockable.map(({ candidate }) => candidate.name),
  ];
  const remove = run.flags.service ? [] : unlisted.filter((name) => !run.overrides.has(name));
  if (update.length + remove.length > 0) return { purpose: 'To accept them', ...suggestLock(run, update, remove) };
  const incomplete = servers.filter(({ newParts }) => newParts?.length).map(({ name }) => name);
  return incomplete.length > 0 ? { purpose: 'To lock every part', ...suggestLock(run, incomplete, []) } : undefined;
}

/** A lone server that was locked by its URL or command may have any name in the client that recorded the calls. */
function clientNameOf(name: string, { servers }: Lock): string | undefined {
  const { config, entry = name } = servers.get(name)?.source ?? {};
  return config || servers.size > 1 ? entry : undefined;
}

export async function runVerify(command: string[], flags: VerifyFlags): Promise<ExitStatus> {
  const { only, service, key } = flags;
  const lock = await readLock(flags.lock);
  if (lock.servers.size === 0) throw new InputError(`${flags.lock} holds no servers.`);
  const optional = serverNames('--optional', flags.optional, lock.servers.keys());
  const overrides = parseOverrides(flags, command, lock);
  const inventory = await takeInventory(lock, flags.allowStdio);
  const listsTool = ({ name }: Target, tool: string): boolean =>
    Boolean(lock.servers.get(name)?.snapshot.tools.some((locked) => locked.name === tool));
  const targets = service
    ? []
    : await withTypedCalls(await lockedTargets(inventory.locked, lock, overrides, flags), flags, listsTool);

  const observed = service
    ? await (await import('../remote/read-service.ts')).readService(lock, { service, key })
    : await readLive(targets, lock, flags);
  requireKnownTools(only ?? [], [
    ...observed,
    ...Array.from(lock.servers, ([name, { snapshot }]) => ({ name, snapshot })),
  ]);
  const listed = new Map(inventory.locked.map((candidate) => [candidate.name, candidate]));
  const compared = observed.map((server) => {
    const baseline = baselineOf(lock.servers.get(server.name), listed.get(server.name));
    return withNewPartsNoted(compareServer(baseline, server), 'are not locked yet');
  });
  const results = (await withUsage(compared, flags.usage, (name) => clientNameOf(name, lock))).map(
    (result): GateResult => ({ ...narrowToTools(result, only), optional: optional.includes(result.name) }),
  );
  const servers = [...results, ...unlockedResults(lock, inventory, !service)].map((result) =>
    judgeServer(result, flags),
  );
  const advice = adviceFor(servers, inventory, { flags, targets, overrides });
  return report({ command: 'verify', servers, rules: flags, file: flags.lock, advice }, flags);
}
