import type { Drift } from '../../drift/drift.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { toolsCause, withinScope } from '../../health/drift-scope.ts';
import type { Vote } from '../../health/verdict.ts';
import type { ToolList } from '../../probe/observation.ts';
import type { Statement } from '../../store/database.ts';
import { putDocument } from '../../store/documents.ts';
import { setPin } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';
import { isWordingOnly, recordSnapshot } from '../history/record.ts';
import { driftSince, readSnapshot } from '../history/snapshots.ts';
import { driftSubject, historyOf, type Lists, type Monitor } from './monitor.ts';

/** A list against the baseline. `drift` is there only if it had to be worked out. */
export interface BaselineComparison {
  list: ToolList;
  vote: Vote;
  drift: Drift | null;
}

function missingPin(): never {
  throw new Error('A pinned tool list is missing from the database.');
}

/** For a list that the monitor has pinned, and that therefore cannot have been pruned. */
export async function readPinned(service: Service, hash: string): Promise<Tool[]> {
  return (await readSnapshot(service, hash)) ?? missingPin();
}

export async function driftSincePinned(service: Service, hash: string, list: ToolList): Promise<Drift> {
  return (await driftSince(service, hash, list)) ?? missingPin();
}

export function judgeDrift(service: Service, { settings }: Monitor, list: ToolList, whole: Drift): BaselineComparison {
  const drift = withinScope(whole, settings);
  return { list, drift, vote: drift.changed ? toolsCause(drift, settings, service.sha256) : 'good' };
}

/** Undefined for a list that has to be read to be judged. */
export function knownVote({ settings, progress }: Monitor, hash: string): Vote | undefined {
  const { baselineHash, harmlessHash, drifted } = progress.lists;
  if (settings.drift_mode === 'off') return null;
  if (baselineHash === null || hash === baselineHash || hash === harmlessHash) return 'good';
  return hash === drifted?.toolsHash ? drifted.cause : undefined;
}

export async function compareList(service: Service, monitor: Monitor, list: ToolList): Promise<BaselineComparison> {
  const vote = knownVote(monitor, list.hash);
  if (vote !== undefined) return { list, vote, drift: null };
  const drift = await driftSincePinned(service, monitor.progress.lists.baselineHash as string, list);
  return judgeDrift(service, monitor, list, drift);
}

export interface KeptLists {
  lists: Lists;
  statements: Statement[];
}

/** Remembers the outcome of a comparison, so that the same list is not compared again. */
export function keepComparison(
  service: Service,
  monitorId: string,
  lists: Lists,
  { list, vote, drift }: BaselineComparison,
): KeptLists {
  if (!drift || vote === null) return { lists, statements: [] };
  if (vote === 'good') return { lists: { ...lists, harmlessHash: list.hash }, statements: [] };
  const text = JSON.stringify(drift);
  const driftHash = service.sha256(text);
  return {
    lists: { ...lists, drifted: { toolsHash: list.hash, driftHash, cause: vote } },
    statements: [
      ...putDocument(service.db, driftHash, text, service.now()),
      setPin(service.db, { subject: driftSubject(monitorId), role: 'drift', tools_hash: driftHash }),
    ],
  };
}

const MAX_PASSED_OVER = 30;
export const hashStart = (hash: string): string => hash.slice(0, 16);

/** Records a checked list in the monitor's history. The first one becomes the baseline. */
export async function keepList(
  service: Service,
  monitor: Monitor,
  comparison: BaselineComparison,
  at: number,
): Promise<KeptLists> {
  const { id } = monitor;
  const { list } = comparison;
  const { lists, statements } = keepComparison(service, id, monitor.progress.lists, comparison);
  const recorded = await recordSnapshot(service, historyOf(monitor), lists.latest, list, at);
  statements.push(...recorded.statements);
  if (lists.baselineHash === null)
    statements.push(setPin(service.db, { subject: id, role: 'baseline', tools_hash: list.hash }));
  const wordingOnly = isWordingOnly(recorded.drift);
  return {
    lists: {
      ...lists,
      latest: recorded.head,
      baselineHash: lists.baselineHash ?? list.hash,
      passedOver: wordingOnly ? [...lists.passedOver, hashStart(list.hash)].slice(-MAX_PASSED_OVER) : lists.passedOver,
    },
    statements,
  };
}
