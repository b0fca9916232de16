import type { Json } from '../../base/json.ts';
import { listOf, printable, quote } from '../../base/quote.ts';
import { plural } from '../../base/text.ts';
import { ALL } from '../formula.ts';
import type { Aspect, Side } from '../rules.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, kindOf, listedValues, type Term } from '../solver/terms.ts';
import { declaredNamesAt, type Fault, type Tag } from './blame.ts';
import type { Condition, Keyword } from './checks.ts';
import type { Limit } from './keywords.ts';
import type { SchemaNode } from './node.ts';
import { kindsOf, type Shape, type Shapes, type Variant } from './shape.ts';

/** A fault, with what the schema that accepts the value says at the same place. */
interface Scene {
  fault: Fault;
  side: Side;
  /** Whether the schema that refuses the value is the new one. */
  narrowed: boolean;
  source: Shape;
  sourceVariant: Variant | undefined;
  target: Shapes;
}

/** What happened to a place, to follow its name. `holder` is the accepting schema's node for the same constraint. */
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

/** The kinds of the mask, as the shape has them. */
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

/** Says that these values have come to be allowed, or ceased to be. */
function moved({ side, narrowed }: Scene, values: string): string {
  if (side === 'input') return narrowed ? `no longer accepts ${values}` : `now also accepts ${values}`;
  return narrowed ? `no longer holds ${values}` : `may now hold ${values}`;
}

/** Says that only these values are allowed, or were. */
function confined({ side, narrowed }: Scene, values: string): string {
  return narrowed
    ? `now ${side === 'input' ? 'accepts' : 'holds'} only ${values}`
    : `is no longer limited to ${values}`;
}

/** Says that a demand, in its words after "must", was made stricter or looser. */
function demanded({ side, narrowed }: Scene, strict: string, loose?: string): string {
  const must = side === 'input' ? 'must' : 'will';
  const was = (demand: string): string => ` (before: ${demand.replace(/^\S+ /, '')})`;
  if (narrowed) return `${must} now ${strict}${loose ? was(loose) : ''}`;
  return loose ? `now only has to ${loose}${was(strict)}` : `no longer has to ${strict}`;
}

function kindPhrase(scene: Scene): Phrase {
  const { source, narrowed } = scene;
  const target = scene.target.of([scene.fault.node]);
  const [offered, allowed] = [kindsOf(source.variants), target.term.may];
  const say = (text: string): Phrase => ({ aspect: 'type', text });
  if (allowed === 0) return say(narrowed ? 'is no longer allowed' : 'is now allowed');
  if (offered === ALL) return say(confined(scene, kindNames(allowed, target, 'and')));
  if (offered & allowed) return say(moved(scene, kindNames(offered & ~allowed, source, 'or')));
  const names = [kindNames(offered, source, 'or'), kindNames(allowed, target, 'or')];
  return say(`changed from ${(narrowed ? names : names.reverse()).join(' to ')}`);
}

function listsOf(shape: Shape, kinds: number): (Json[] | undefined)[] {
  return shape.variants
    .filter((variant) => variant.canBe(kinds))
    .map(({ nodes }) => nodes.find((node) => node.values)?.values);
}

function listPhrase(scene: Scene, solver: Solver): Phrase {
  const { fault, source, target } = scene;
  const kind = kindOf(fault.value);
  const allowed = target.meaning.term(fault.node);
  const lists = listsOf(source, kind);
  solver.terms.budget.spend((listedValues(allowed)?.size ?? 0) / 2);
  const holder = scene.sourceVariant?.nodes.find((node) => node.values);
  const say = (text: string): Phrase => ({ aspect: 'enum', text, holder: lists.length === 1 ? holder : undefined });
  if (kind !== KIND.boolean && lists.includes(undefined)) {
    const values = fault.node.values ?? listsOf(target.of([fault.node]), ALL).flatMap((list) => list ?? []);
    return say(confined(scene, listOf(values.map(quote), 'or')));
  }
  const isOnlyHere = (value: Json): boolean =>
    !solver.holds(allowed, value) && solver.holds(source.term, value) === true;
  const values = lists.flatMap((list) => list ?? [fault.value]).filter(isOnlyHere);
  return say(moved(scene, listOf([...new Set(values.map(quote))], scene.narrowed ? 'or' : 'and')));
}

function limitPhrase(scene: Scene, keyword: Limit): Phrase {
  const [aspect, alternatives] = LIMITS[keyword];
  const words = (node: SchemaNode | undefined, name: Limit): string | undefined => {
    const limit = node?.limits[name];
    return limit === undefined ? undefined : LIMITS[name][2](limit);
  };
  const wordsOf = (node: SchemaNode | undefined): string | undefined =>
    [keyword, ...alternatives].map((name) => words(node, name)).find(Boolean);
  const holder = scene.sourceVariant?.nodes.find(wordsOf);
  return {
    aspect,
    text: demanded(scene, wordsOf(scene.fault.node) as string, wordsOf(holder)),
    holder,
    detail: keyword,
  };
}

/** Two long patterns that begin alike are shown from just before where they part. */
function startOfExcerpt(one: string, other: string): number {
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  return shared > 60 && one !== other ? shared - 20 : 0;
}

function patternPhrase(scene: Scene): Phrase {
  const holder = scene.sourceVariant?.nodes.find((node) => node.pattern !== undefined);
  const from = startOfExcerpt(scene.fault.node.pattern ?? '', holder?.pattern ?? '');
  const [strict, loose] = [scene.fault.node, holder].map(
    (node) => node && `match /${from > 0 ? '…' : ''}${printable(node.pattern?.slice(from) ?? '')}/`,
  );
  return { aspect: 'pattern', text: demanded(scene, strict as string, loose), holder };
}

function formPhrase(scene: Scene, tag: Tag | undefined): Phrase {
  if (!tag) {
    const names = declaredNamesAt(scene.fault, scene.sourceVariant).map((name) => printable(name));
    const form = names.length > 0 ? `the form with ${listOf(names, 'and')}` : 'free-form objects';
    return { aspect: 'union', text: moved(scene, form), detail: form };
  }
  const forms = (values: Json[]): string =>
    `the form with ${printable(tag.name)} ${listOf([...new Set(values.map(quote))], 'or')}`;
  const objects = scene.source.variants.filter((variant) => variant.canBe(KIND.object));
  const lists = objects.flatMap((variant) => listsOf(variant.at(tag.name), ALL));
  if (lists.includes(undefined)) return { aspect: 'union', text: confined(scene, forms(tag.values)) };
  const known = new Set<Json>(tag.values);
  return {
    aspect: 'union',
    text: moved(scene, forms(lists.flatMap((list) => list ?? []).filter((value) => !known.has(value)))),
  };
}

const OTHER_DEMANDS: Partial<Record<Keyword, [Aspect, string]>> = {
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

export function phraseOf(scene: Scene): Phrase {
  const { fault, target } = scene;
  if (fault.is === 'kind') return kindPhrase(scene);
  if (fault.is === 'unlisted') return listPhrase(scene, target.solver);
  if (fault.is === 'form') return formPhrase(scene, fault.tag);
  if (fault.is === 'extra') {
    const [name] = declaredNamesAt(fault, scene.sourceVariant);
    if (name === undefined) return { aspect: 'properties', text: moved(scene, 'undeclared names') };
    return { aspect: 'union', text: moved(scene, `${printable(name)} in some combinations`), detail: name };
  }
  const { keyword, branches } = fault.check;
  if (keyword === 'enum') return listPhrase(scene, target.solver);
  if (keyword === 'pattern') return patternPhrase(scene);
  if (keyword === 'anyOf') {
    const choices = (branches ?? []).map(({ required }) =>
      Array.from(required, (name) => printable(name)).join(' with '),
    );
    return { aspect: 'union', text: demanded(scene, `have ${listOf(choices, 'or')}`) };
  }
  if (keyword in LIMITS) return limitPhrase(scene, keyword as Limit);
  const demand = OTHER_DEMANDS[keyword];
  if (demand) return { aspect: demand[0], text: demanded(scene, demand[1]) };
  const [aspect, topic] = OTHER_RULES[keyword] ?? ['condition', 'what is ruled out'];
  const example = fault.steps.length > 0 ? `: it ${moved(scene, quote(fault.value))}` : '';
  return {
    aspect,
    text: `has a ${scene.narrowed ? 'stricter' : 'looser'} rule on ${topic}${example}`,
    detail: keyword,
  };
}

export function conditionPhrase(condition: Condition | undefined, target: Shapes): string {
  if (!condition) return '';
  if ('given' in condition) return ` when ${printable(condition.given)} is given`;
  const test: Term = target.meaning.term(condition.test);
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
