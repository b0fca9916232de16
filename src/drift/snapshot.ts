import type { Sha256 } from '../base/hash.ts';
import { type Json, type JsonObject, withSortedKeys } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { mapSteps, type Steps } from '../base/steps.ts';
import { comparedResources } from './data-resources.ts';
import type { Drift } from './model/drift.ts';
import { buildSnapshot, isListPart, type ListPart, nameOf, PARTS, type Part, partOf } from './parts.ts';
import { summarize } from './summary.ts';
import { canonicalTools, hashToolsSteps, sortedByText, type Tool } from './tool-list.ts';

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
  /** Given where it is known already, to spare hashing the tools again. */
  toolsHash?: string;
  /** This may parse a large reply, so call it only for a hash that you have not seen before. */
  read(): Snapshot;
}

/** Wraps a snapshot that is already in memory. */
export function lazySnapshot(hash: string, snapshot: Snapshot): LazySnapshot {
  return { hash, count: snapshot.tools.length, read: () => snapshot };
}

/** The snapshot with each part that it knows spelled out, and without the resources that are data. */
export function comparedParts(snapshot: Snapshot): Snapshot {
  return buildSnapshot((part) =>
    part === 'resources'
      ? comparedResources(partOf(snapshot, part), snapshot.resourceTemplates)
      : partOf(snapshot, part),
  );
}

/** A copy with the entries and all their keys in order. */
export function canonicalEntries(part: ListPart, entries: JsonObject[]): JsonObject[] {
  if (part === 'tools') return canonicalTools(entries as Tool[]);
  const byName = groupBy(entries, (entry) => nameOf(part, entry));
  const sorted = [...byName.keys()]
    .sort()
    .flatMap((name) => sortedByText((byName.get(name) ?? []).map(withSortedKeys)));
  return sorted as JsonObject[];
}

function canonicalPart(part: Part, value: Json): Json {
  return isListPart(part) ? canonicalEntries(part, value as JsonObject[]) : withSortedKeys(value);
}

/** The form to store in a lock file: `comparedParts`, with all entries and keys in order. */
export function canonicalSnapshot(snapshot: Snapshot): Snapshot {
  const parts = comparedParts(snapshot);
  return buildSnapshot((part) => (parts[part] === undefined ? undefined : canonicalPart(part, parts[part])));
}

/**
 * A snapshot that knows only its tools has their hash, which users see as `toolsHash`. Pass that if you have it, to
 * spare hashing the tools again.
 */
export function* hashSnapshotSteps(snapshot: Snapshot, sha256: Sha256, toolsHash?: string): Steps<string> {
  const parts = comparedParts(snapshot);
  const ofTools = toolsHash ?? (yield* hashToolsSteps(parts.tools, sha256));
  const lines = [`tools ${ofTools}\n`];
  for (const part of PARTS) {
    if (part === 'tools' || parts[part] === undefined) continue;
    const canonical = canonicalPart(part, parts[part]);
    const texts = yield* mapSteps(Array.isArray(canonical) ? canonical : [canonical], JSON.stringify);
    lines.push(`${part} ${sha256(texts)}\n`);
  }
  return lines.length === 1 ? ofTools : sha256(lines);
}

/** The drift between two equal snapshots. */
export function noDrift(): Drift {
  return summarize({});
}
