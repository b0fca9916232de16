import { gunzipSync, gzipSync } from 'node:zlib';
import type { KeyValueStore } from 'apify';
import { type CheckState, nextState, resultBetween } from '../../check/in-memory.ts';
import { probeSettingsAfter } from '../../check/step.ts';
import { openingsOf } from '../../compat/clients/all.ts';
import { profileOf } from '../../compat/server-profile.ts';
import { judgeClients } from '../../compat/verdicts.ts';
import { lazySnapshot, type Snapshot } from '../../drift/snapshot.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { ProbeContext } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import { Redactor } from '../../probe/redaction/redactor.ts';
import type { Options, Target } from './input.ts';
import { isRefused, type Row } from './row.ts';

/** What one run leaves for the next, as it is stored. */
interface SavedState {
  list: (Snapshot & { hash: string }) | null;
  memory: ProbeMemory | null;
}

export interface Checked {
  row: Row;
  /** Call it once the row is stored, so that a run that dies in between cannot lose a change. */
  remember?: () => Promise<void>;
}

/** The key has the header names, since credentials may show other tools, but no values, so a new token keeps the history. */
function stateKey({ url, headers }: Target, { sha256 }: ProbeContext): string {
  return `endpoint-${sha256([url.href, ...Object.keys(headers).sort()].join(' '))}`;
}

/** The state is gzipped, because the SDK reads JSON from a local store slowly. Version 0.1.0 stored plain JSON. */
async function readState(store: KeyValueStore, key: string): Promise<CheckState | null> {
  const stored = await store.getValue<SavedState | Buffer>(key);
  if (!stored) return null;
  const { list, memory }: SavedState = Buffer.isBuffer(stored) ? JSON.parse(gunzipSync(stored).toString()) : stored;
  return { memory, snapshot: list ? lazySnapshot(list.hash, list) : null };
}

function writeState(store: KeyValueStore, key: string, { snapshot, memory }: CheckState): Promise<void> {
  const saved: SavedState = { list: snapshot && { hash: snapshot.hash, ...snapshot.read() }, memory };
  return store.setValue(key, gzipSync(JSON.stringify(saved)), { contentType: 'application/gzip' });
}

export async function checkTarget(
  target: Target,
  { include_tools, clients }: Options,
  context: ProbeContext,
  store: KeyValueStore,
): Promise<Checked> {
  const { index, url, headers } = target;
  const key = stateKey(target, context);
  const previous = await readState(store, key);
  const thorough = Boolean(clients?.length);
  const observation = await probe(
    {
      url: url.href,
      headers,
      thorough,
      errorDetail: true,
      openings: clients?.length ? openingsOf(clients) : undefined,
      ...probeSettingsAfter(previous),
    },
    context,
  );
  const next = nextState(previous, observation);
  const result = {
    ...(await resultBetween(previous, next, observation, Boolean(include_tools))),
    ...(thorough && clients && { clients: judgeClients(profileOf(observation, url), clients) }),
  };
  const row = { index, ...new Redactor({ server: url, options: { headers } }).result(result) };
  const isUnchanged =
    previous?.snapshot === next.snapshot && JSON.stringify(previous.memory) === JSON.stringify(next.memory);
  return isRefused(row) || isUnchanged ? { row } : { row, remember: () => writeState(store, key, next) };
}
