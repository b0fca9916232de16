import { byteLength, truncate } from '../base/text.ts';
import { listDrift } from './items.ts';
import type { Change, Drift, ListDrift, TextChange, ToolDrift, WordDiff } from './model/drift.ts';
import { worstFirst } from './model/severity.ts';
import { LIST_PARTS, LISTS } from './parts.ts';

const MAX_WITNESS_BYTES = 2000;
const MAX_WORD_DIFF_PARTS = 7;
const CONTEXT_CHARACTERS = 40;

const unlessLarge = (witness: unknown): unknown =>
  byteLength(JSON.stringify(witness ?? null)) <= MAX_WITNESS_BYTES ? witness : undefined;

const shortName = (name: string): string => truncate(name, 200);

function truncateChanges(changes: Change[], max: number): Change[] {
  return changes
    .toSorted(worstFirst)
    .slice(0, max)
    .map(({ rule, severity, path, message, witness, outputWitness }) => ({
      rule,
      severity,
      path: truncate(path, 300),
      message: truncate(message, 300),
      witness: unlessLarge(witness),
      outputWitness: unlessLarge(outputWitness),
    }));
}

/** The first edits of a word diff, each with a few words around it. */
function truncateWordDiff(parts: WordDiff): WordDiff {
  const shown = parts.slice(0, MAX_WORD_DIFF_PARTS).map(({ kind, text }, index) => {
    if (kind !== 'same' || text.length <= 2 * CONTEXT_CHARACTERS) return { kind, text: truncate(text, 300) };
    const head = index > 0 ? truncate(text, CONTEXT_CHARACTERS, '') : '';
    const tail = index < parts.length - 1 ? text.slice(-CONTEXT_CHARACTERS).replace(/^[\udc00-\udfff]/, '') : '';
    return { kind, text: `${head}…${tail}` };
  });
  return parts.length > shown.length ? [...shown, { kind: 'same', text: '…' }] : shown;
}

function truncateList(
  { added, removed, modified, flagged }: ListDrift,
  hasText: (name: string) => boolean,
  max: number,
): ListDrift {
  const textFirst = (a: string, b: string): number => Number(hasText(b)) - Number(hasText(a));
  const entries = (list: ToolDrift[]): ToolDrift[] =>
    list
      .toSorted((a, b) => worstFirst(a, b) || textFirst(a.name, b.name))
      .slice(0, max)
      .map(({ name, fields, severity, changes }) => ({
        name: shortName(name),
        fields: fields.slice(0, max).map((field) => truncate(field, 100)),
        severity,
        changes: truncateChanges(changes, max),
      }));
  return {
    added: added
      .toSorted(textFirst)
      .slice(0, max * 4)
      .map(shortName),
    removed: removed.slice(0, max * 4).map(shortName),
    modified: entries(modified),
    ...(flagged && { flagged: entries(flagged) }),
  };
}

function truncateText({ kind, name, path, wordDiff }: TextChange): TextChange {
  return { kind, name: shortName(name), path: truncate(path, 300), wordDiff: truncateWordDiff(wordDiff) };
}

/**
 * A smaller drift with the same overall severity. Each list keeps its `max` most severe entries, and a list of bare
 * names four times as many. Long texts are cut, large witnesses are left out, and only text changes keep a word diff.
 */
export function truncateDrift(drift: Drift, max: number): Drift {
  const textChanges = drift.textChanges.slice(0, max);
  const [tools, prompts, resources, resourceTemplates] = LIST_PARTS.map((part) => {
    const withText = new Set(textChanges.filter(({ kind }) => kind === LISTS[part].kind).map(({ name }) => name));
    return truncateList(listDrift(drift, part), (name) => withText.has(name), max);
  }) as [ListDrift, ListDrift, ListDrift, ListDrift];
  return {
    ...drift,
    ...tools,
    renamed: drift.renamed.slice(0, max).map(({ from, to }) => ({ from: shortName(from), to: shortName(to) })),
    prompts,
    resources,
    resourceTemplates,
    server: truncateChanges(drift.server, max),
    clients: drift.clients.map((client) => ({
      ...client,
      reasons: client.reasons
        .slice(0, Math.min(max, 2))
        .map(({ rule, message }) => ({ rule, message: truncate(message, 300) })),
    })),
    textChanges: textChanges.map(truncateText),
  };
}
