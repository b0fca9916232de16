// The parts of a snapshot, which of them it knows, and how one item in a part is named.
import { isObject, type JsonObject, member } from '../base/json.ts';
import type { Snapshot } from './snapshot.ts';

/** For each list: the noun for an entry, the field that identifies one, and the capability that declares the list. */
export const LISTS = {
  tools: { kind: 'tool', key: 'name', capability: 'tools' },
  prompts: { kind: 'prompt', key: 'name', capability: 'prompts' },
  resources: { kind: 'resource', key: 'uri', capability: 'resources' },
  resourceTemplates: { kind: 'resourceTemplate', key: 'uriTemplate', capability: 'resources' },
} as const;

export type ListPart = keyof typeof LISTS;
export const LIST_PARTS = Object.keys(LISTS) as ListPart[];

export const PARTS = [...LIST_PARTS, 'instructions', 'capabilities'] as const;
export type Part = (typeof PARTS)[number];

export const isPart = (name: string): name is Part => (PARTS as readonly string[]).includes(name);
export const isListPart = (name: string): name is ListPart => Object.hasOwn(LISTS, name);

/** A tool's or prompt's name, a resource's URI, or a template's URI template. */
export const nameOf = (part: ListPart, entry: JsonObject): string => entry[LISTS[part].key] as string;

export function isEntryOf(part: ListPart, value: unknown): value is JsonObject {
  return isObject(value) && typeof value[LISTS[part].key] === 'string';
}

export function declares(capabilities: JsonObject, name: string): boolean {
  return (member(capabilities, name) ?? false) !== false;
}

/** A part's value, or undefined if it is unknown. A missing list is empty if the capabilities do not declare it. */
export function partOf<P extends Part>(snapshot: Partial<Snapshot>, part: P): Snapshot[P] | undefined {
  const { capabilities, [part]: value } = snapshot;
  if (value !== undefined || !capabilities || !isListPart(part)) return value as Snapshot[P] | undefined;
  return declares(capabilities, LISTS[part].capability) ? undefined : ([] as JsonObject[] as Snapshot[P]);
}

/** Builds a snapshot part by part. A part for which `valueFor` gives undefined is left out. */
export function buildSnapshot(valueFor: (part: Part) => unknown): Snapshot {
  const entries = PARTS.map((part) => [part, valueFor(part)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * The parts that `other` knows and `snapshot` does not, which a comparison of the two leaves out. With the baseline
 * first, these are not locked yet. With the current snapshot first, these were not read this time.
 */
export function unknownParts(snapshot: Partial<Snapshot>, other: Partial<Snapshot>): Part[] {
  return PARTS.filter((part) => partOf(snapshot, part) === undefined && partOf(other, part) !== undefined);
}

/** `snapshot` with the parts that it does not know taken from `other`. It is the same object if there are none. */
export function adoptParts(snapshot: Snapshot, other: Snapshot): Snapshot {
  const unknown = unknownParts(snapshot, other);
  if (unknown.length === 0) return snapshot;
  return buildSnapshot((part) => partOf(unknown.includes(part) ? other : snapshot, part));
}

/** Names one item as `PART:NAME`, such as `tools:search` or `capabilities:logging`. The instructions have no name. */
export function itemId(part: Part | 'clients', name: string): string {
  return part === 'instructions' ? part : `${part}:${name}`;
}

/** Splits `PART[:REST]` at its first colon, since a URI has colons of its own. */
export function splitId(id: string): [part: string, rest?: string] {
  const colon = id.indexOf(':');
  return colon < 0 ? [id] : [id.slice(0, colon), id.slice(colon + 1)];
}
