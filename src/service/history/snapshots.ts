import { getOrCreate } from '../../base/memo.ts';
import { mapSteps, runYielding } from '../../base/steps.ts';
import { DAY_MS } from '../../base/time.ts';
import { diffTools, diffToolsSteps } from '../../drift/diff.ts';
import type { Drift } from '../../drift/drift.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { Observation, ToolList } from '../../probe/observation.ts';
import { readDocument, readDocumentText } from '../../store/documents.ts';
import { selectDriftOf } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';

/** A stored list has a line for each tool, so that it can be written and read in turns. */
const BETWEEN_TOOLS = ',\n';

/** An older drift may have been judged by the rules of an earlier release. */
const REUSE_DRIFT_FOR_MS = DAY_MS;

export async function snapshotText(tools: readonly Tool[]): Promise<string> {
  return `[${(await runYielding(mapSteps(tools, JSON.stringify))).join(BETWEEN_TOOLS)}]`;
}

/** Only for a hash that the caller's own history holds. */
export async function readSnapshot({ db }: Service, hash: string): Promise<Tool[] | null> {
  const text = await readDocumentText(db, hash);
  if (text === null) return null;
  const lines = text.slice(1, -1).split(BETWEEN_TOOLS);
  return (await runYielding(mapSteps(lines, (line): Tool[] => JSON.parse(`[${line}]`)))).flat();
}

/** The list that drift may be read from. */
export function comparableSnapshot({ list, olderEra }: Observation): ToolList | null {
  return olderEra ? null : list;
}

async function findDrift(service: Service, hash: string, list: ToolList): Promise<Drift | null> {
  if (hash === list.hash) return diffTools([], []);
  const { db, now } = service;
  const seen = await db.first(selectDriftOf(db, { before: hash, after: list.hash, from: now() - REUSE_DRIFT_FOR_MS }));
  const recorded = seen?.drift_hash && (await readDocument<Drift>(db, seen.drift_hash));
  if (recorded) return recorded;
  const before = await readSnapshot(service, hash);
  return before && runYielding(diffToolsSteps(before, list.read()));
}

const drifts = new WeakMap<ToolList, Map<string, Promise<Drift | null>>>();

/** How a list differs from a stored one; null if that is gone. It is worked out once, however often it is asked for. */
export function driftSince(service: Service, hash: string, list: ToolList): Promise<Drift | null> {
  const known = getOrCreate(drifts, list, () => new Map());
  return getOrCreate(known, hash, () => findDrift(service, hash, list));
}
