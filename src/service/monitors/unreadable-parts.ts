import { listOf } from '../../base/quote.ts';
import { runYielding } from '../../base/steps.ts';
import { comparableSnapshot } from '../../check/step.ts';
import { ignoresPart } from '../../drift/ignore.ts';
import { buildSnapshot, type Part, partOf } from '../../drift/parts.ts';
import { hashSnapshotSteps, type LazySnapshot, lazySnapshot } from '../../drift/snapshot.ts';
import type { Vote } from '../../health/verdict.ts';
import type { Observation } from '../../probe/observation.ts';
import type { Service } from '../context.ts';
import type { Monitor } from './monitor.ts';
import { partsUnknownToBaseline, readPinned } from './snapshot-state.ts';

// A check may read the tools and fail to read another part, such as the prompts. That is neither drift nor its end.

const UNREADABLE = 'mcp_list_unreadable';

/** The vote on `blind`: whether all that the baseline holds, and the monitor compares, could be read. */
export function partsVote({ settings, progress }: Monitor, { result, olderEra }: Observation): Vote {
  const { lists, health } = progress;
  if (settings.drift_mode === 'off' || lists.baselineHash === null) return 'good';
  // Parts are compared in the newer protocol era, so only a check of that era shows whether they can be read.
  const { incident, suspicion } = health.tracks.blind ?? {};
  if (olderEra) return (incident?.cause ?? suspicion)?.key === UNREADABLE ? null : 'good';
  const unknown = partsUnknownToBaseline(lists);
  const missed = result.unreadable?.filter(
    (part) => !unknown.includes(part) && !ignoresPart(settings.drift_ignore, part),
  );
  if (!missed?.length) return 'good';
  // A server that drops requests at random fails these too, and its owner has been told that much.
  if (!incident && (health.tracks.unstable || health.tracks.outage?.flapping)) return null;
  const message = `The server's ${listOf(missed, 'and')} cannot be read, so changes to them would go unseen.`;
  return { key: UNREADABLE, code: UNREADABLE, message };
}

/** The snapshot to compare and record. A part that could not be read stays as it last was. */
export async function snapshotToCompare(
  service: Service,
  { progress: { lists } }: Monitor,
  observation: Observation,
): Promise<LazySnapshot | null> {
  const snapshot = comparableSnapshot(observation);
  const unreadable: Part[] | undefined = observation.result.unreadable;
  if (!snapshot || !unreadable || !lists.latest || snapshot.hash === lists.latest.hash) return snapshot;
  const [last, read] = [await readPinned(service, lists.latest.hash), snapshot.read()];
  const whole = buildSnapshot(
    (part) => partOf(read, part) ?? (unreadable.includes(part) ? partOf(last, part) : read[part]),
  );
  const hash = await runYielding(hashSnapshotSteps(whole, service.sha256, observation.list?.hash));
  return lazySnapshot(hash, whole);
}
