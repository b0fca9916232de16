// Accepting some items of a drift and not others.
import type { JsonObject } from '../base/json.ts';
import { buildSnapshot, isListPart, isPart, itemId, nameOf, PARTS, partOf, splitId } from './parts.ts';
import type { Snapshot } from './snapshot.ts';
import type { ItemFilter } from './summary.ts';

/** What a user typed, as an id. Anything that does not start with the name of a part is the name of a tool. */
export function toItemId(typed: string): string {
  return isPart(splitId(typed)[0]) ? typed : itemId('tools', typed);
}

/** Keeps the items with these ids. A part's bare name stands for every item in it. */
export function hasId(ids: readonly string[]): ItemFilter {
  const wanted = new Set(ids);
  return (name, part) => wanted.has(part) || wanted.has(itemId(part, name));
}

/** The ids that name nothing in any of the snapshots. */
export function unknownIds(ids: readonly string[], ...snapshots: Snapshot[]): string[] {
  const known = new Set<string>(PARTS);
  for (const snapshot of snapshots) {
    for (const name of Object.keys(snapshot.capabilities ?? {})) known.add(itemId('capabilities', name));
    for (const part of PARTS.filter(isListPart)) {
      for (const entry of snapshot[part] ?? []) known.add(itemId(part, nameOf(part, entry)));
    }
  }
  return ids.filter((id) => !known.has(id));
}

/**
 * The baseline after accepting some items: each is added, replaced or dropped as the current snapshot has it. A part
 * that only one of the two knows is taken from that one.
 */
export function acceptItems(baseline: Snapshot, current: Snapshot, isAccepted: ItemFilter): Snapshot {
  return buildSnapshot((part) => {
    const [old, now] = [partOf(baseline, part), partOf(current, part)];
    if (old === undefined || now === undefined) return old === undefined ? now : old;
    if (part === 'instructions') return isAccepted(part, part) ? now : old;
    const merge = <T>(kept: T[], taken: T[], name: (entry: T) => string): T[] => [
      ...kept.filter((entry) => !isAccepted(name(entry), part)),
      ...taken.filter((entry) => isAccepted(name(entry), part)),
    ];
    if (isListPart(part)) return merge(old as JsonObject[], now as JsonObject[], (entry) => nameOf(part, entry));
    const [kept, taken] = [Object.entries(old as JsonObject), Object.entries(now as JsonObject)];
    return Object.fromEntries(merge(kept, taken, ([name]) => name));
  });
}
