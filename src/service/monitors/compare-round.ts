import { getOrCreate } from '../../base/memo.ts';
import { majority } from '../../health/verdict.ts';
import type { Observation } from '../../probe/observation.ts';
import type { Service } from '../context.ts';
import { type BaselineComparison, compareWithBaseline } from './baseline.ts';
import { trackChangingFields } from './changing-fields.ts';
import type { Monitor } from './monitor.ts';
import type { Observed } from './observe.ts';
import { snapshotToCompare } from './unreadable-parts.ts';

interface ComparedRound {
  /** The observation that is reported for the check. Null when no location answered. */
  main: Observation | null;
  /** For each location. */
  comparisons: (BaselineComparison | null)[];
  /** The one whose snapshot is recorded. */
  comparison: BaselineComparison | undefined;
  /** The monitor, with what this check has shown of fields that keep changing. */
  monitor: Monitor;
}

/** The first item with the most common key. */
function mostCommon<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item | undefined {
  const countLike = (item: Item): number => items.filter((other) => keyOf(other) === keyOf(item)).length;
  return items.toSorted((a, b) => countLike(b) - countLike(a))[0];
}

/** The observation that is reported for the check: the most common one among the majority of locations. */
function representativeObservation(observed: readonly Observed[]): Observation | null {
  const online = observed.filter(({ observation, offline }) => observation && !offline);
  const all = (online.length > 0 ? online : observed).flatMap(({ observation }) => observation ?? []);
  const failed = all.filter(({ result }) => result.error);
  const side = failed.length * 2 > all.length ? failed : all.filter(({ result }) => !result.error);
  return mostCommon(side, ({ result }) => result.error?.code ?? result.snapshotHash) ?? null;
}

/** The comparison whose snapshot is recorded: the most common one among the majority of locations. */
function representativeComparison(comparisons: readonly (BaselineComparison | null)[]): BaselineComparison | undefined {
  const made = comparisons.filter((comparison) => comparison !== null);
  const verdict = majority(made.map(({ vote }) => vote));
  const side = made.filter(({ vote }) => vote === verdict);
  return mostCommon(side, ({ snapshot }) => snapshot.hash);
}

/** Compares what each location saw with the baseline, each distinct snapshot once. */
export async function compareRound(service: Service, given: Monitor, observed: Observed[]): Promise<ComparedRound> {
  const main = representativeObservation(observed);
  const snapshots = await Promise.all(
    observed.map(({ observation }) => observation && snapshotToCompare(service, given, observation)),
  );
  const mainSnapshot = snapshots[observed.findIndex(({ observation }) => observation === main)];
  const lists =
    mainSnapshot && given.settings.drift_mode !== 'off'
      ? await trackChangingFields(service, given.progress.lists, mainSnapshot)
      : given.progress.lists;
  const monitor = { ...given, progress: { ...given.progress, lists } };
  const byHash = new Map<string, Promise<BaselineComparison>>();
  const comparisons = await Promise.all(
    snapshots.map((it) => it && getOrCreate(byHash, it.hash, () => compareWithBaseline(service, monitor, it))),
  );
  return { main, comparisons, comparison: representativeComparison(comparisons), monitor };
}
