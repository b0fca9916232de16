import type { Json, JsonObject } from '../../base/json.ts';
import { kindOf } from '../solver/terms.ts';
import type { Fault } from './blame.ts';
import { labelBelow } from './label.ts';
import type { SchemaNode } from './node.ts';
import { Pairing } from './pairing.ts';
import type { Question } from './question.ts';
import type { Shape, Variant } from './shape.ts';

/** One place on the way to a fault, as each schema sees it. */
export interface Stop {
  label: string;
  /** Undefined for a member that is missing. */
  value: Json | undefined;
  source: Shape;
  /** The variant of `source` that the value is in. */
  variant: Variant | undefined;
  targets: Variant[];
  /** The targets that may be the counterpart of `variant`. */
  partners: Variant[];
  /** Set where the target knows other forms of the value, but not this one. */
  strangeForm: Fault | undefined;
  /** For a member: how each schema declares it, and the object that it is in. */
  member?: { name: string; inSource: SchemaNode | undefined; inTarget: SchemaNode | undefined; parent: Stop };
}

/** Follows a value down both schemas. The first stop is the whole value, and each step adds one. */
export function stopsOn(steps: Fault['steps'], whole: Json, { source, target }: Question): Stop[] {
  const { solver } = source.shapes;
  const stops: Stop[] = [];

  const stopAt = (label: string, shape: Shape, others: Shape[], value: Json | undefined): Stop => {
    const variant = shape.variants.find(({ term }) => value === undefined || solver.holds(term, value));
    const targets = [...new Set(others)].flatMap(({ variants }) => variants);
    const ofKind = targets.filter((other) => value !== undefined && other.canBe(kindOf(value)));
    const pairing = new Pairing(shape.variants, ofKind, solver.terms);
    const partners = variant ? pairing.partnersOf(variant) : ofKind;
    const stop: Stop = { label, value, source: shape, variant, targets, partners, strangeForm: undefined };
    if (partners.length > 0) return stop;

    stop.partners = ofKind;
    const name = variant && ofKind[0] && pairing.separator(variant, ofKind[0]);
    const node = others[0]?.home;
    if (name !== undefined && node && value !== undefined) {
      const values = ofKind.flatMap(({ term }) => [...(solver.terms.tagsOf(term).get(name) ?? [])]);
      stop.strangeForm = { is: 'form', node, steps: steps.slice(0, stops.length), value, tag: { name, values } };
    }
    return stop;
  };

  let parent = stopAt('', source.shapes.of([source.root]), [target.shapes.of([target.root])], whole);
  stops.push(parent);
  for (const step of steps) {
    const { variant, partners } = parent;
    const inTuple = [variant, ...partners].some((other) => (other?.prefixLength ?? 0) > 0);
    const value = Object.hasOwn(parent.value as object, step) ? (parent.value as JsonObject)[step] : undefined;
    const below = partners.map((partner) => partner.at(step));
    const stop = stopAt(
      labelBelow(parent.label, step, inTuple),
      variant?.at(step) ?? source.shapes.of([]),
      below,
      value,
    );
    if (typeof step === 'string') {
      const inTarget = partners.find(({ properties }) => properties.has(step))?.properties.get(step);
      stop.member = { name: step, inSource: variant?.properties.get(step), inTarget, parent };
    }
    stops.push(stop);
    parent = stop;
  }
  return stops;
}
