import type { Json, JsonObject } from '../../base/json.ts';
import { kindOf } from '../solver/terms.ts';
import { labelBelow } from './label.ts';
import type { SchemaNode } from './node.ts';
import { Pairing } from './pairing.ts';
import type { InclusionQuery } from './query.ts';
import type { Shape, Variant } from './shape.ts';
import type { Violation } from './violations.ts';

/** One position on the path to a violation, as each schema describes it. */
export interface PathEntry {
  label: string;
  /** Undefined for a member that is missing. */
  value: Json | undefined;
  source: Shape;
  /** The variant of `source` that the value is in. */
  variant: Variant | undefined;
  targets: Variant[];
  /** The targets that may be the counterpart of `variant`. */
  partners: Variant[];
  /** Set if the target has other union branches here, but none for this value's tag. */
  unknownForm: Violation | undefined;
  /** For a member: how each schema declares it, and the object that it is in. */
  member?: { name: string; inSource: SchemaNode | undefined; inTarget: SchemaNode | undefined; parent: PathEntry };
}

/** Follows a path through a value in both schemas. The first entry is the whole value, and each step adds one. */
export function tracePath(steps: Violation['steps'], whole: Json, { source, target }: InclusionQuery): PathEntry[] {
  const { solver } = source.shapes;
  const entries: PathEntry[] = [];

  const entryAt = (label: string, shape: Shape, others: Shape[], value: Json | undefined): PathEntry => {
    const variant = shape.variants.find(({ term }) => value === undefined || solver.holds(term, value));
    const targets = [...new Set(others)].flatMap(({ variants }) => variants);
    const ofKind = targets.filter((other) => value !== undefined && other.canBe(kindOf(value)));
    const pairing = new Pairing(shape.variants, ofKind, solver.terms);
    const partners = variant ? pairing.partnersOf(variant) : ofKind;
    const entry: PathEntry = { label, value, source: shape, variant, targets, partners, unknownForm: undefined };
    if (partners.length > 0) return entry;

    entry.partners = ofKind;
    const name = variant && ofKind[0] && pairing.separator(variant, ofKind[0]);
    const node = others[0]?.definition;
    if (name !== undefined && node && value !== undefined) {
      const values = ofKind.flatMap(({ term }) => [...(solver.terms.tagsOf(term).get(name) ?? [])]);
      entry.unknownForm = { is: 'form', node, steps: steps.slice(0, entries.length), value, tag: { name, values } };
    }
    return entry;
  };

  let parent = entryAt('', source.shapes.of([source.root]), [target.shapes.of([target.root])], whole);
  entries.push(parent);
  for (const step of steps) {
    const { variant, partners } = parent;
    const inTuple = [variant, ...partners].some((other) => (other?.prefixLength ?? 0) > 0);
    const value = Object.hasOwn(parent.value as object, step) ? (parent.value as JsonObject)[step] : undefined;
    const below = partners.map((partner) => partner.at(step));
    const entry = entryAt(
      labelBelow(parent.label, step, inTuple),
      variant?.at(step) ?? source.shapes.of([]),
      below,
      value,
    );
    if (typeof step === 'string') {
      const inTarget = partners.find(({ properties }) => properties.has(step))?.properties.get(step);
      entry.member = { name: step, inSource: variant?.properties.get(step), inTarget, parent };
    }
    entries.push(entry);
    parent = entry;
  }
  return entries;
}
