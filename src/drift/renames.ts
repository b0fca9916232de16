import { jsonKey, keysOfBoth, member } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { mapSteps, type Steps } from '../base/steps.ts';
import type { Drift } from './model/drift.ts';
import type { Tool } from './tool-list.ts';

/** Past this many pairs, only tools that kept everything but their name are paired. */
const MAX_PAIRS = 20_000;
const MAX_WORDS = 64;
const MIN_SIMILARITY = 0.55;

function wordSet(text: unknown): Set<string> {
  const spaced = typeof text === 'string' ? text.slice(0, 1000).replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2') : '';
  return new Set(
    spaced
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, MAX_WORDS),
  );
}

function overlap(a: Set<string>, b: Set<string>): number | undefined {
  let shared = 0;
  for (const item of a) if (b.has(item)) shared++;
  return a.size + b.size === 0 ? undefined : (2 * shared) / (a.size + b.size);
}

function featuresOf(tool: Tool): Set<string>[] {
  const parameters = keysOfBoth(member(tool.inputSchema, 'properties'), undefined).slice(0, MAX_WORDS);
  return [wordSet(tool.name), wordSet(tool.description), new Set(parameters)];
}

/** The mean overlap of the features that at least one of the two tools has. */
function similarity(a: Set<string>[], b: Set<string>[]): number {
  const scores = a.flatMap((feature, index) => overlap(feature, b[index] as Set<string>) ?? []);
  return scores.reduce((sum, score) => sum + score, 0) / scores.length;
}

/** Tools with no description and no parameters would all look equal, so for those the name counts too. */
function contentOf({ name, description, inputSchema }: Tool): string {
  const hasParameters = keysOfBoth(member(inputSchema, 'properties'), undefined).length > 0;
  return jsonKey([description ?? null, inputSchema ?? null, description || hasParameters ? null : name]);
}

/** Guesses which added tools are removed ones under another name. Each tool is in one pair at most. */
export function* guessRenamesSteps(removed: Tool[], added: Tool[]): Steps<Drift['renamed']> {
  if (removed.length === 0 || added.length === 0) return [];
  const renames = new Map<Tool, Tool>();
  const contents = new Map(yield* mapSteps([...removed, ...added], (tool) => [tool, contentOf(tool)] as const));
  const byContent = (tools: Tool[]): Map<unknown, Tool[]> => groupBy(tools, (tool) => contents.get(tool));
  const addedByContent = byContent(added);
  for (const [content, [from, otherRemoved]] of byContent(removed)) {
    const [to, otherAdded] = addedByContent.get(content) ?? [];
    if (from && to && !otherRemoved && !otherAdded) renames.set(from, to);
  }

  const taken = new Set(renames.values());
  const [froms, tos] = [removed.filter((tool) => !renames.has(tool)), added.filter((tool) => !taken.has(tool))];
  if (froms.length * tos.length <= MAX_PAIRS) {
    const candidates = tos.map((to) => ({ to, features: featuresOf(to) }));
    const pairs = froms.flatMap((from) => {
      const own = featuresOf(from);
      return candidates.map(({ to, features }) => ({ from, to, score: similarity(own, features) }));
    });
    for (const { from, to } of pairs.filter(({ score }) => score >= MIN_SIMILARITY).sort((a, b) => b.score - a.score)) {
      if (renames.has(from) || taken.has(to)) continue;
      renames.set(from, to);
      taken.add(to);
    }
  }
  return removed.flatMap((from) => {
    const to = renames.get(from);
    return to ? [{ from: from.name, to: to.name }] : [];
  });
}
