import type { Json } from '../../base/json.ts';
import { ADDED, change, REMOVED } from '../model/rules.ts';
import type { Difference } from './differences.ts';
import { MEMBER, subjectOf } from './label.ts';
import { conditionPhrase, phraseOf } from './phrases.ts';
import { canBreak, type InclusionQuery } from './query.ts';
import { hasDefault } from './shape.ts';
import { type PathEntry, tracePath } from './trace-path.ts';
import { declaredNamesAt, type Violation } from './violations.ts';

/** A violation at or below a name that only one schema declares is reported as the addition or removal of that name. */
function unmatchedNameDifference(
  violation: Violation,
  entries: PathEntry[],
  query: InclusionQuery,
): Difference | undefined {
  const { side, narrowed, declaredOnly } = query;
  const proves = canBreak(query) && declaredOnly;
  for (const entry of entries) {
    if (!entry.member) continue;
    const isExtra = violation.is === 'extra' && entry === entries.at(-1);
    const { inSource, inTarget, parent } = entry.member;
    // A missing member that another variant declares was neither added nor removed.
    if (entry.value === undefined && parent.source.declaration(entry.member.name)) continue;
    const [old, now] = narrowed ? [inSource, inTarget] : [inTarget, inSource];
    const name = `${MEMBER[side]} ${entry.label}`;
    if (old && !now) {
      if (proves) return change(REMOVED[side], old.path, `${name} was removed`);
      return change('undeclared-names-changed', old.path, `${name} is no longer declared in every form`);
    }
    // A new name can still break callers: as a parameter that is required or was free-form, or as a field of a typed
    // map.
    const wasLeftOver = entry.value !== undefined && parent.partners.some((v) => v.isMap && v.properties.size > 0);
    const isCompatible = !proves || (side === 'output' && (isExtra || wasLeftOver));
    if (now && !old && isCompatible) return change(ADDED[side], now.path, `${name} was added`);
  }
  return undefined;
}

function requiredDifference(violation: Violation, entry: PathEntry, query: InclusionQuery): Difference {
  const { side, narrowed, target } = query;
  const { name = '', inSource, inTarget, parent } = entry.member ?? {};
  const path = ((narrowed ? (inTarget ?? inSource) : (inSource ?? inTarget)) ?? violation.node).path;
  const [added, removed] =
    side === 'input' ? ['is now required', 'is no longer required'] : ['is now always present', 'may now be absent'];
  const text =
    narrowed && inTarget && !parent?.source.declaration(name)
      ? `new ${MEMBER[side]} ${entry.label} is required`
      : `${entry.label} ${narrowed ? added : removed}`;
  const message = text + conditionPhrase(violation.condition, target.shapes);
  const detail = entry.label.split('.').at(-1);
  // Generators such as Zod list a parameter with a default as required, though the server fills it in.
  if (side === 'input' && narrowed && inTarget && hasDefault(target.shapes.of([inTarget]))) {
    const withDefault = `${message}, but has a default that the server may fill in`;
    return { ...change('input-required-with-default', path, withDefault), detail };
  }
  return { ...change(`${side}-required-${narrowed ? 'added' : 'removed'}`, path, message), detail };
}

function valueDifference(
  violation: Violation,
  last: PathEntry,
  { side, narrowed, target }: InclusionQuery,
): Difference {
  const entry = (violation.is === 'extra' && last.member?.parent) || last;
  const phrase = phraseOf({
    violation,
    side,
    narrowed,
    source: entry.source,
    sourceVariant: entry.variant,
    target: target.shapes,
  });
  const { path } = (narrowed ? undefined : (phrase.holder ?? entry.source.definition)) ?? violation.node;
  const message = `${subjectOf(entry.label, side)} ${phrase.text}${conditionPhrase(violation.condition, target.shapes)}`;
  const position = (narrowed ? entry.targets : entry.source.variants).flatMap(({ nodes }) =>
    nodes.map((node) => node.path),
  );
  const rule = `${side}-${phrase.aspect}-${narrowed ? 'narrowed' : 'widened'}` as const;
  return { ...change(rule, path, message), position, detail: phrase.detail };
}

/**
 * Lowers the severity of a difference that breaks no caller: one that shows only with an undeclared name, or that only
 * adds a name to a result.
 */
function byScope(
  difference: Difference,
  violation: Violation,
  entries: PathEntry[],
  query: InclusionQuery,
): Difference {
  const { side, narrowed, declaredOnly } = query;
  if (declaredOnly && !(side === 'output' && violation.is === 'extra')) return difference;
  const wasInMap = entries.some(({ member }) => {
    if (!member || member.inSource) return false;
    return (narrowed ? [member.parent.variant] : member.parent.targets).some((variant) => variant?.isMap);
  });
  const rule = canBreak(query) && wasInMap ? 'undeclared-values-changed' : 'undeclared-names-changed';
  const message = violation.is === 'extra' ? difference.message : `with undeclared names, ${difference.message}`;
  return { ...difference, ...change(rule, difference.path, message), detail: undefined };
}

interface Explanation {
  difference: Difference;
  /** The violating names that the source declares. They are waived one by one, and any others all at once. */
  declared: string[];
}

/** Puts a violation into words, and picks its rule by whether the schema narrowed or widened. */
export function explain(violation: Violation, witness: Json, query: InclusionQuery): Explanation {
  const missing =
    violation.is === 'constraint' && violation.constraint.keyword === 'required'
      ? [violation.constraint.name as string]
      : [];
  const entries = tracePath([...violation.steps, ...missing], witness, query);
  const last = entries.at(-1) as PathEntry;
  const holder = violation.is === 'extra' ? last.member?.parent : last;
  const declared = declaredNamesAt(violation, holder?.variant);

  // A union branch that only one schema has is one edit, however many constraints it violates.
  const mismatch = entries.find(({ unknownForm }) => unknownForm);
  if (mismatch?.unknownForm) {
    const form = violation.is === 'form' && mismatch === last ? violation : mismatch.unknownForm;
    return { difference: byScope(valueDifference(form, mismatch, query), form, entries, query), declared };
  }
  const unmatched = unmatchedNameDifference(violation, entries, query);
  if (unmatched) return { difference: unmatched, declared };
  const difference =
    missing.length > 0 ? requiredDifference(violation, last, query) : valueDifference(violation, last, query);
  return { difference: byScope(difference, violation, entries, query), declared };
}
