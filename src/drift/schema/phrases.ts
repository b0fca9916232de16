import type { Json } from '../../base/json.ts';
import { listOf, printable, quote } from '../../base/quote.ts';
import { plural } from '../../base/text.ts';
import { ALL } from '../logic/formula.ts';
import type { Aspect, Side } from '../model/rules.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, kindOf, listedValues, type Term } from '../solver/terms.ts';
import type { Condition, Keyword } from './constraint.ts';
import type { Limit } from './keywords.ts';
import type { SchemaNode } from './node.ts';
import { kindsOf, type Shape, type Shapes, type Variant } from './shape.ts';
import { declaredNamesAt, type Tag, type Violation } from './violations.ts';

/** A violation, with what the schema that accepts the value says at the same position. */
interface PhraseContext {
  violation: Violation;
  side: Side;
  /** Whether the schema that refuses the value is the new one. */
  narrowed: boolean;
  source: Shape;
  sourceVariant: Variant | undefined;
  target: Shapes;
}

/**
 * What happened at a position, worded to follow its label. `holder` is the accepting schema's node for the same
 * constraint.
 */
interface Phrase {
  aspect: Aspect;
  text: string;
  holder?: SchemaNode;
  detail?: string;
}

/** Each limit's aspect, the limits that it can replace, and its words after "must". */
const LIMITS: Record<Limit, [Aspect, Limit[], (limit: number) => string]> = {
  minimum: ['range', ['exclusiveMinimum'], (limit) => `be at least ${limit}`],
  exclusiveMinimum: ['range', ['minimum'], (limit) => `be above ${limit}`],
  maximum: ['range', ['exclusiveMaximum'], (limit) => `be at most ${limit}`],
  exclusiveMaximum: ['range', ['maximum'], (limit) => `be below ${limit}`],
  multipleOf: ['multiple', [], (limit) => `be a multiple of ${limit}`],
  minLength: ['length', [], (limit) => `have at least ${plural(limit, 'character')}`],
  maxLength: ['length', [], (limit) => `have at most ${plural(limit, 'character')}`],
  minItems: ['items', [], (limit) => `have at least ${plural(limit, 'item')}`],
  maxItems: ['items', [], (limit) => `have at most ${plural(limit, 'item')}`],
  minProperties: ['properties', [], (limit) => `have at least ${plural(limit, 'member')}`],
  maxProperties: ['properties', [], (limit) => `have at most ${plural(limit, 'member')}`],
};

const KIND_NAMES = {
  string: 'strings',
  boolean: 'booleans',
  null: 'null',
  array: 'arrays',
  object: 'objects',
};

/** Names the kinds in the mask. Numbers are called integers if the shape allows only those. */
function kindNames(mask: number, shape: Shape, conjunction: 'and' | 'or'): string {
  const isWhole = ({ nodes }: Variant): boolean =>
    nodes.some(({ types }) => types?.includes('integer') && !types.includes('number'));
  const areWhole = shape.variants.every((variant) => !variant.canBe(KIND.number) || isWhole(variant));
  const names = { ...KIND_NAMES, number: areWhole ? 'integers' : 'numbers' };
  const kinds = Object.keys(KIND) as (keyof typeof KIND)[];
  return listOf(
    kinds.filter((kind) => mask & KIND[kind]).map((kind) => names[kind]),
    conjunction,
  );
}

/** Says that these values are now allowed, or no longer are. */
function allowedText({ side, narrowed }: PhraseContext, values: string): string {
  if (side === 'input') return narrowed ? `no longer accepts ${values}` : `now also accepts ${values}`;
  return narrowed ? `no longer holds ${values}` : `may now hold ${values}`;
}

/** Says that only these values are allowed, or were. */
function limitedToText({ side, narrowed }: PhraseContext, values: string): string {
  return narrowed
    ? `now ${side === 'input' ? 'accepts' : 'holds'} only ${values}`
    : `is no longer limited to ${values}`;
}

/** Says that a requirement became stricter or looser. `strict` and `loose` are its words after "must". */
function requirementText({ side, narrowed }: PhraseContext, strict: string, loose?: string): string {
  const must = side === 'input' ? 'must' : 'will';
  const was = (requirement: string): string => ` (before: ${requirement.replace(/^\S+ /, '')})`;
  if (narrowed) return `${must} now ${strict}${loose ? was(loose) : ''}`;
  return loose ? `now only has to ${loose}${was(strict)}` : `no longer has to ${strict}`;
}

function kindPhrase(context: PhraseContext): Phrase {
  const { source, narrowed } = context;
  const target = context.target.of([context.violation.node]);
  const [offered, allowed] = [kindsOf(source.variants), target.term.may];
  const say = (text: string): Phrase => ({ aspect: 'type', text });
  if (allowed === 0) return say(narrowed ? 'is no longer allowed' : 'is now allowed');
  if (offered === ALL) return say(limitedToText(context, kindNames(allowed, target, 'and')));
  if (offered & allowed) return say(allowedText(context, kindNames(offered & ~allowed, source, 'or')));
  const names = [kindNames(offered, source, 'or'), kindNames(allowed, target, 'or')];
  return say(`changed from ${(narrowed ? names : names.reverse()).join(' to ')}`);
}

function listsOf(shape: Shape, kinds: number): (Json[] | undefined)[] {
  return shape.variants
    .filter((variant) => variant.canBe(kinds))
    .map(({ nodes }) => nodes.find((node) => node.values)?.values);
}

function listPhrase(context: PhraseContext, solver: Solver): Phrase {
  const { violation, source, target } = context;
  const kind = kindOf(violation.value);
  const allowed = target.compiled.term(violation.node);
  const lists = listsOf(source, kind);
  solver.terms.budget.spend((listedValues(allowed)?.size ?? 0) / 2);
  const holder = context.sourceVariant?.nodes.find((node) => node.values);
  const say = (text: string): Phrase => ({ aspect: 'enum', text, holder: lists.length === 1 ? holder : undefined });
  if (kind !== KIND.boolean && lists.includes(undefined)) {
    const values = violation.node.values ?? listsOf(target.of([violation.node]), ALL).flatMap((list) => list ?? []);
    return say(limitedToText(context, listOf(values.map(quote), 'or')));
  }
  const isOnlyHere = (value: Json): boolean =>
    !solver.holds(allowed, value) && solver.holds(source.term, value) === true;
  const values = lists.flatMap((list) => list ?? [violation.value]).filter(isOnlyHere);
  return say(allowedText(context, listOf([...new Set(values.map(quote))], context.narrowed ? 'or' : 'and')));
}

/** A node's limit in words that follow "must", or undefined if it has no such limit. */
export function limitRequirement(node: SchemaNode | undefined, keyword: Keyword): string | undefined {
  const limit = node?.limits[keyword as Limit];
  return limit === undefined ? undefined : LIMITS[keyword as Limit][2](limit);
}

function limitPhrase(context: PhraseContext, keyword: Limit): Phrase {
  const [aspect, alternatives] = LIMITS[keyword];
  const wordsOf = (node: SchemaNode | undefined): string | undefined =>
    [keyword, ...alternatives].map((name) => limitRequirement(node, name)).find(Boolean);
  const holder = context.sourceVariant?.nodes.find(wordsOf);
  return {
    aspect,
    text: requirementText(context, wordsOf(context.violation.node) as string, wordsOf(holder)),
    holder,
    detail: keyword,
  };
}

/** Two long patterns with a common prefix are shown from just before their first difference. */
function startOfExcerpt(one: string, other: string): number {
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  return shared > 60 && one !== other ? shared - 20 : 0;
}

function patternPhrase(context: PhraseContext): Phrase {
  const holder = context.sourceVariant?.nodes.find((node) => node.pattern !== undefined);
  const from = startOfExcerpt(context.violation.node.pattern ?? '', holder?.pattern ?? '');
  const [strict, loose] = [context.violation.node, holder].map(
    (node) => node && `match /${from > 0 ? '…' : ''}${printable(node.pattern?.slice(from) ?? '')}/`,
  );
  return { aspect: 'pattern', text: requirementText(context, strict as string, loose), holder };
}

function formPhrase(context: PhraseContext, tag: Tag | undefined): Phrase {
  if (!tag) {
    const names = declaredNamesAt(context.violation, context.sourceVariant).map((name) => printable(name));
    const form = names.length > 0 ? `the form with ${listOf(names, 'and')}` : 'free-form objects';
    return { aspect: 'union', text: allowedText(context, form), detail: form };
  }
  const forms = (values: Json[]): string =>
    `the form with ${printable(tag.name)} ${listOf([...new Set(values.map(quote))], 'or')}`;
  const objects = context.source.variants.filter((variant) => variant.canBe(KIND.object));
  const lists = objects.flatMap((variant) => listsOf(variant.at(tag.name), ALL));
  if (lists.includes(undefined)) return { aspect: 'union', text: limitedToText(context, forms(tag.values)) };
  const known = new Set<Json>(tag.values);
  return {
    aspect: 'union',
    text: allowedText(context, forms(lists.flatMap((list) => list ?? []).filter((value) => !known.has(value)))),
  };
}

export const OTHER_REQUIREMENTS: Partial<Record<Keyword, [Aspect, string]>> = {
  type: ['type', 'be a whole number'],
  uniqueItems: ['items', 'be free of duplicates'],
  oneOf: ['union', 'match only one of its alternatives'],
};

const OTHER_RULES: Partial<Record<Keyword, [Aspect, string]>> = {
  contains: ['items', 'what it must contain'],
  items: ['items', 'its items'],
  propertyNames: ['properties', 'the names of its members'],
  additionalProperties: ['properties', 'its members'],
};

export function phraseOf(context: PhraseContext): Phrase {
  const { violation, target } = context;
  if (violation.is === 'kind') return kindPhrase(context);
  if (violation.is === 'unlisted') return listPhrase(context, target.solver);
  if (violation.is === 'form') return formPhrase(context, violation.tag);
  if (violation.is === 'extra') {
    const [name] = declaredNamesAt(violation, context.sourceVariant);
    if (name === undefined) return { aspect: 'properties', text: allowedText(context, 'undeclared names') };
    return { aspect: 'union', text: allowedText(context, `${printable(name)} in some combinations`), detail: name };
  }
  const { keyword, branches } = violation.constraint;
  if (keyword === 'enum') return listPhrase(context, target.solver);
  if (keyword === 'pattern') return patternPhrase(context);
  if (keyword === 'anyOf') {
    const choices = (branches ?? []).map(({ required }) =>
      Array.from(required, (name) => printable(name)).join(' with '),
    );
    return { aspect: 'union', text: requirementText(context, `have ${listOf(choices, 'or')}`) };
  }
  if (keyword in LIMITS) return limitPhrase(context, keyword as Limit);
  const requirement = OTHER_REQUIREMENTS[keyword];
  if (requirement) return { aspect: requirement[0], text: requirementText(context, requirement[1]) };
  const [aspect, topic] = OTHER_RULES[keyword] ?? ['condition', 'what is ruled out'];
  const example = violation.steps.length > 0 ? `: it ${allowedText(context, quote(violation.value))}` : '';
  return {
    aspect,
    text: `has a ${context.narrowed ? 'stricter' : 'looser'} rule on ${topic}${example}`,
    detail: keyword,
  };
}

export function conditionPhrase(condition: Condition | undefined, target: Shapes): string {
  if (!condition) return '';
  if ('given' in condition) return ` when ${printable(condition.given)} is given`;
  const test: Term = target.compiled.term(condition.test);
  const valuesOf = (values: Iterable<Json>): string => listOf(Array.from(values, quote), 'or');
  const tags = Array.from(
    target.solver.terms.tagsOf(test),
    ([name, values]) => `${printable(name)} is ${valuesOf(values)}`,
  );
  const own = listedValues(test);
  const given = Array.from(condition.test.required, (name) => `${printable(name)} is given`);
  const parts = [own ? [`it is ${valuesOf(own)}`] : [], tags, given].find((list) => list.length > 0);
  return parts ? ` ${condition.holds ? 'when' : 'unless'} ${listOf(parts, 'and')}` : ' in some cases';
}
