import { getOrCreate } from '../../base/memo.ts';
import { mapSteps, runYielding } from '../../base/steps.ts';
import { DAY_MS } from '../../base/time.ts';
import { compareSnapshotsSteps } from '../../check/compare.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { type LazySnapshot, noDrift, type Snapshot } from '../../drift/snapshot.ts';
import { fillDrift } from '../../drift/summary.ts';
import { hashToolsSteps, type Tool } from '../../drift/tool-list.ts';
import type { Statement } from '../../store/database.ts';
import { putDocument, readDocuments, readDocumentText } from '../../store/documents.ts';
import { selectDriftOf, setPin } from '../../store/snapshots.ts';
import type { Service } from '../context.ts';

// A snapshot is stored as a JSON array with a line for each item, so that writing and reading can yield between items.
// A tool is an object. Any other part is `[name, value]`, and a list has one of these for each of its items.
type StoredItem = Tool | [part: string, value: unknown];

const ITEM_SEPARATOR = ',\n';

/** A stored drift that is older than this is computed again, since an earlier release's rules may have judged it. */
const REUSE_DRIFT_FOR_MS = DAY_MS;

export async function snapshotText({ tools, ...others }: Snapshot): Promise<string> {
  const otherItems = Object.entries(others).flatMap(([part, value]): StoredItem[] => {
    if (Array.isArray(value) && value.length > 0) return value.map((item) => [part, [item]]);
    return value === undefined ? [] : [[part, value]];
  });
  return `[${(await runYielding(mapSteps([...tools, ...otherItems], JSON.stringify))).join(ITEM_SEPARATOR)}]`;
}

/** Snapshots are stored by hash for all tenants, so pass only a hash that the caller's own history holds. */
export async function readSnapshot({ db }: Service, hash: string): Promise<Snapshot | null> {
  const text = await readDocumentText(db, hash);
  if (text === null) return null;
  const lines = text.slice(1, -1).split(ITEM_SEPARATOR);
  const snapshot: Snapshot & Record<string, unknown> = { tools: [] };
  for (const item of (await runYielding(mapSteps(lines, (line): StoredItem[] => JSON.parse(`[${line}]`)))).flat()) {
    const [part, value] = Array.isArray(item) ? item : ['tools', [item]];
    const list = snapshot[part];
    if (Array.isArray(list)) list.push(...(value as unknown[]));
    else snapshot[part] = value;
  }
  return snapshot;
}

/** The snapshot's `toolsHash`. */
export function hashTools({ sha256 }: Service, { tools }: Snapshot): Promise<string> {
  return runYielding(hashToolsSteps(tools, sha256));
}

/** Stores a snapshot and protects it from pruning until the subject pins another in the same role. */
export async function pinSnapshot(
  service: Service,
  subject: string,
  role: string,
  hash: string,
  snapshot: Snapshot,
  account: string,
): Promise<Statement[]> {
  const { db } = service;
  return [
    ...putDocument(db, hash, await snapshotText(snapshot), service.now()),
    setPin(db, { subject, role, tools_hash: hash, list_hash: await hashTools(service, snapshot), account }),
  ];
}

/** Stored drifts by hash. One that an earlier version stored gets the keys that it lacks. */
export async function readDrifts({ db }: Service, hashes: readonly string[]): Promise<Map<string, Drift>> {
  const stored = hashes.length > 0 ? await readDocuments<Drift>(db, hashes) : [];
  return new Map([...stored].map(([hash, drift]) => [hash, fillDrift(drift)]));
}

/** Null if it was pruned. */
export async function readDrift(service: Service, hash: string): Promise<Drift | null> {
  return (await readDrifts(service, [hash])).get(hash) ?? null;
}

async function findDrift(service: Service, hash: string, snapshot: LazySnapshot): Promise<Drift | null> {
  if (hash === snapshot.hash) return noDrift();
  const { db, now } = service;
  const seen = await db.first(
    selectDriftOf(db, { before: hash, after: snapshot.hash, from: now() - REUSE_DRIFT_FOR_MS }),
  );
  const recorded = seen?.drift_hash && (await readDrift(service, seen.drift_hash));
  if (recorded) return recorded;
  const before = await readSnapshot(service, hash);
  return before && runYielding(compareSnapshotsSteps(before, snapshot.read()));
}

const driftCache = new WeakMap<LazySnapshot, Map<string, Promise<Drift | null>>>();

/** The drift from the stored snapshot with this hash, or null if that was pruned. Each pair is compared only once. */
export function driftSince(service: Service, hash: string, snapshot: LazySnapshot): Promise<Drift | null> {
  const known = getOrCreate(driftCache, snapshot, () => new Map());
  return getOrCreate(known, hash, () => findDrift(service, hash, snapshot));
}
