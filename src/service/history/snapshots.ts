import { getOrCreate } from '../../base/memo.ts';
import { mapSteps, runYielding } from '../../base/steps.ts';
import { DAY_MS } from '../../base/time.ts';
import { diffSnapshotsSteps } from '../../drift/diff.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { type LazySnapshot, noDrift, type Snapshot } from '../../drift/snapshot.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { readDocument, readDocumentText } from '../../store/documents.ts';
import { selectDriftOf } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';

/** A snapshot is stored as a JSON array with a line for each tool, so that writing and reading can yield between tools. */
const TOOL_SEPARATOR = ',\n';

/** A stored drift that is older than this is computed again, since an earlier release's rules may have judged it. */
const REUSE_DRIFT_FOR_MS = DAY_MS;

export async function snapshotText({ tools }: Snapshot): Promise<string> {
  return `[${(await runYielding(mapSteps(tools, JSON.stringify))).join(TOOL_SEPARATOR)}]`;
}

/** Snapshots are stored by hash for all tenants, so pass only a hash that the caller's own history holds. */
export async function readSnapshot({ db }: Service, hash: string): Promise<Snapshot | null> {
  const text = await readDocumentText(db, hash);
  if (text === null) return null;
  const lines = text.slice(1, -1).split(TOOL_SEPARATOR);
  return { tools: (await runYielding(mapSteps(lines, (line): Tool[] => JSON.parse(`[${line}]`)))).flat() };
}

async function findDrift(service: Service, hash: string, snapshot: LazySnapshot): Promise<Drift | null> {
  if (hash === snapshot.hash) return noDrift();
  const { db, now } = service;
  const seen = await db.first(
    selectDriftOf(db, { before: hash, after: snapshot.hash, from: now() - REUSE_DRIFT_FOR_MS }),
  );
  const recorded = seen?.drift_hash && (await readDocument<Drift>(db, seen.drift_hash));
  if (recorded) return recorded;
  const before = await readSnapshot(service, hash);
  return before && runYielding(diffSnapshotsSteps(before, snapshot.read()));
}

const driftCache = new WeakMap<LazySnapshot, Map<string, Promise<Drift | null>>>();

/** The drift from the stored snapshot with this hash, or null if that was pruned. Each pair is compared only once. */
export function driftSince(service: Service, hash: string, snapshot: LazySnapshot): Promise<Drift | null> {
  const known = getOrCreate(driftCache, snapshot, () => new Map());
  return getOrCreate(known, hash, () => findDrift(service, hash, snapshot));
}
