import type { Sha256 } from '../base/hash.ts';
import { type JsonObject, jsonEqual } from '../base/json.ts';
import type { Steps } from '../base/steps.ts';
import type { Drift } from './model/drift.ts';
import { summarize } from './summary.ts';
import { canonicalTools, hashToolsSteps, type Tool } from './tool-list.ts';

// Snapshots are compared in diff.ts, so that a check which compares nothing does not load the drift engine.

export type Prompt = JsonObject & { name: string };
export type Resource = JsonObject & { uri: string };
export type ResourceTemplate = JsonObject & { uriTemplate: string };

/**
 * What a server exposes at one moment. It is the unit that is hashed, compared, stored and accepted. A missing part is
 * unknown, unless `capabilities` is there and shows that the server has none.
 */
export interface Snapshot {
  tools: Tool[];
  /** Null when the server gives none. */
  instructions?: string | null;
  capabilities?: JsonObject;
  prompts?: Prompt[];
  resources?: Resource[];
  resourceTemplates?: ResourceTemplate[];
}

/** What is known of a snapshot without reading it. */
export interface SnapshotSummary {
  hash: string;
  /** The number of tools. */
  count: number;
}

export interface LazySnapshot extends SnapshotSummary {
  /** This may parse a large reply, so call it only for a hash that you have not seen before. */
  read(): Snapshot;
}

/** Wraps a snapshot that is already in memory. */
export function lazySnapshot(hash: string, snapshot: Snapshot): LazySnapshot {
  return { hash, count: snapshot.tools.length, read: () => snapshot };
}

/** A snapshot that holds only tools has the hash of its tool list, which users see as `toolsHash`. */
export function hashSnapshotSteps({ tools }: Snapshot, sha256: Sha256): Steps<string> {
  return hashToolsSteps(tools, sha256);
}

/** Whether the two would have the same hash. */
export function isSameSnapshot(a: Snapshot, b: Snapshot): boolean {
  return jsonEqual(canonicalTools(a.tools), canonicalTools(b.tools));
}

/** The drift between two equal snapshots. */
export function noDrift(): Drift {
  return summarize({ added: [], removed: [], renamed: [], modified: [], flagged: [] });
}
