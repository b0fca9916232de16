import { gunzipSync, gzipSync } from 'node:zlib';
import type { KeyValueStore } from 'apify';
import { profileOf } from '../../compat/server-profile.ts';
import { judgeClients } from '../../compat/verdicts.ts';
import { diffTools } from '../../drift/diff.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { ProbeContext } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import { Redactor } from '../../probe/redactor.ts';
import type { Options, Target } from './input.ts';
import { isRefused, type Row } from './row.ts';

/** What one run leaves for the next. */
interface SavedState {
  list: { hash: string; tools: Tool[] } | null;
  memory: ProbeMemory | null;
}

export interface Checked {
  row: Row;
  /** Call it once the row is stored, so that a run that dies in between cannot swallow a change. */
  remember?: () => Promise<void>;
}

/** A server may list other tools to a caller with credentials. A new token keeps the history. */
function snapshotKey({ url, headers }: Target, { sha256 }: ProbeContext): string {
  return `endpoint-${sha256([url.href, ...Object.keys(headers).sort()].join(' '))}`;
}

/** A snapshot is kept compressed, or as plain JSON by version 0.1.0. The SDK reads JSON from a local store slowly. */
async function readState(snapshots: KeyValueStore, key: string): Promise<SavedState | null> {
  const stored = await snapshots.getValue<SavedState | Buffer>(key);
  return Buffer.isBuffer(stored) ? JSON.parse(gunzipSync(stored).toString()) : stored;
}

function writeState(snapshots: KeyValueStore, key: string, snapshot: SavedState): Promise<void> {
  return snapshots.setValue(key, gzipSync(JSON.stringify(snapshot)), { contentType: 'application/gzip' });
}

export async function checkTarget(
  target: Target,
  { include_tools, clients }: Options,
  tools: ProbeContext,
  snapshots: KeyValueStore,
): Promise<Checked> {
  const { index, url, headers } = target;
  const key = snapshotKey(target, tools);
  const before = await readState(snapshots, key);
  const known = before?.list ?? null;
  const thorough = Boolean(clients?.length);
  const settings = { thorough, memory: before?.memory, hadTools: Boolean(known?.tools.length) };
  const observation = await probe({ url: url.href, headers, ...settings }, tools);

  const { list, memory } = observation;
  const latest = list && list.hash !== known?.hash ? { hash: list.hash, tools: list.read() } : known;
  const result = {
    ...observation.result,
    ...(include_tools && list && { tools: list.read() }),
    drift: list && known && latest && (latest === known ? diffTools([], []) : diffTools(known.tools, latest.tools)),
    firstSeen: list ? !known : !before,
    ...(thorough && clients && { clients: judgeClients(profileOf(observation, url), clients) }),
  };
  const row = { index, ...new Redactor({ server: url, options: { headers } }).result(result) };
  const isNews = !before || latest !== known || JSON.stringify(memory) !== JSON.stringify(before.memory);
  if (isRefused(row) || !isNews) return { row };
  return { row, remember: () => writeState(snapshots, key, { list: latest, memory }) };
}
