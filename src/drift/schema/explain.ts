import type { Json, JsonObject } from '../json.ts';
import { ADDED, change, REMOVED, type Side } from '../rules.ts';
import type { Fault } from './blame.ts';
import type { Finding } from './findings.ts';
import { labelBelow, MEMBER, subjectOf } from './label.ts';
import type { SchemaNode } from './node.ts';
import { conditionPhrase, phraseOf } from './phrases.ts';
import type { Shape, Shapes, Variant } from './shape.ts';

export interface Party {
  root: SchemaNode;
  shapes: Shapes;
}

/** The search for values that `source` accepts and `target` refuses. */
export interface Question {
  side: Side;
  /** Whether `source` is the old schema. */
  narrowed: boolean;
  source: Party;
  target: Party;
  /** Whether the values use declared names alone. Only such a value can prove a break. */
  declaredOnly: boolean;
}

/** Callers are hurt by an input that narrows, and by an output that widens. */
export function canHurt({ side, narrowed }: Pick<Question, 'side' | 'narrowed'>): boolean {
  return narrowed === (side === 'input');
}

/** One place on the way to a fault, as each schema sees it. */
interface Stop {
  label: string;
  source: Shape;
  /** The variant of `source` that the value is in. */
  variant: Variant | undefined;
  targets: Variant[];
  /** For a member: how each schema declares it, and the object that it is in. */
  member?: { inSource: SchemaNode | undefined; inTarget: SchemaNode | undefined; parent: Stop };
}

function stopsOn(steps: Fault['steps'], witness: Json, { source, target }: Question): Stop[] {
  const { solver } = source.shapes;
  const stopAt = (label: string, shape: Shape, targets: Shape[], value: Json | undefined): Stop => ({
    label,
    source: shape,
    variant: shape.variants.find(({ term }) => value === undefined || solver.holds(term, value)),
    targets: [...new Set(targets)].flatMap(({ variants }) => variants),
  });
  let value: Json | undefined = witness;
  let stop = stopAt('', source.shapes.of([source.root]), [target.shapes.of([target.root])], value);
  const stops = [stop];
  for (const step of steps) {
    const parent = stop;
    const isName = typeof step === 'string';
    const inTuple = !isName && [parent.variant, ...parent.targets].some((variant) => (variant?.prefixLength ?? 0) > 0);
    value = Object.hasOwn(value as object, step) ? (value as JsonObject)[step] : undefined;
    const below = parent.targets.map((variant) => variant.at(step));
    stop = stopAt(
      labelBelow(parent.label, step, inTuple),
      parent.variant?.at(step) ?? source.shapes.of([]),
      below,
      value,
    );
    if (isName) {
      const inTarget = parent.targets.find(({ properties }) => properties.has(step))?.properties.get(step);
      stop.member = { inSource: parent.variant?.properties.get(step), inTarget, parent };
    }
    stops.push(stop);
  }
  return stops;
}

/** A fault at or below a name that only one schema declares is that name coming or going. */
function loneNameFinding(fault: Fault, stops: Stop[], question: Question): Finding | undefined {
  const { side, narrowed, declaredOnly } = question;
  const proves = canHurt(question) && declaredOnly;
  for (const stop of stops) {
    if (!stop.member) continue;
    const isExtra = fault.is === 'extra' && stop === stops.at(-1);
    const { inSource, parent } = stop.member;
    const inTarget = isExtra ? undefined : stop.member.inTarget;
    const [old, now] = narrowed ? [inSource, inTarget] : [inTarget, inSource];
    const name = `${MEMBER[side]} ${stop.label}`;
    if (old && !now) {
      if (proves) return change(REMOVED[side], old.path, `${name} was removed`);
      return change('undeclared-names-changed', old.path, `${name} is no longer declared in every form`);
    }
    // A name that is declared anew can still take away values that an open object or a map allowed.
    const wasMapValue = !isExtra && parent.targets.every(({ properties }) => properties.size === 0);
    if (now && !old && !(proves && (side === 'input' || wasMapValue))) {
      return change(ADDED[side], now.path, `${name} was added`);
    }
  }
  return undefined;
}

function requiredFinding(fault: Fault, stop: Stop, question: Question): Finding {
  const { side, narrowed, target } = question;
  const { inSource, inTarget } = stop.member ?? {};
  const path = ((narrowed ? (inTarget ?? inSource) : (inSource ?? inTarget)) ?? fault.node).path;
  const [added, removed] =
    side === 'input' ? ['is now required', 'is no longer required'] : ['is now always present', 'may now be absent'];
  const text =
    narrowed && !inSource && inTarget
      ? `new ${MEMBER[side]} ${stop.label} is required`
      : `${stop.label} ${narrowed ? added : removed}`;
  const message = text + conditionPhrase(fault.condition, target.shapes);
  return {
    ...change(`${side}-required-${narrowed ? 'added' : 'removed'}`, path, message),
    detail: stop.label.split('.').at(-1),
  };
}

/** Puts a fault into words, under the rule that its direction gives it. */
export function explain(fault: Fault, witness: Json, question: Question): Finding {
  const { side, narrowed, declaredOnly, target } = question;
  const missing = fault.is === 'check' && fault.check.keyword === 'required' ? [fault.check.name as string] : [];
  const stops = stopsOn([...fault.steps, ...missing], witness, question);
  const last = stops.at(-1) as Stop;
  const lone = loneNameFinding(fault, stops, question);
  if (lone) return lone;

  const stop = (fault.is === 'extra' && last.member?.parent) || last;
  let finding: Finding;
  if (missing.length > 0) finding = requiredFinding(fault, last, question);
  else {
    const phrase = phraseOf({
      fault,
      side,
      narrowed,
      source: stop.source,
      sourceVariant: stop.variant,
      target: target.shapes,
    });
    const { path } = (narrowed ? undefined : (phrase.holder ?? stop.source.home)) ?? fault.node;
    const message = `${subjectOf(stop.label, side)} ${phrase.text}${conditionPhrase(fault.condition, target.shapes)}`;
    const place = (narrowed ? stop.targets : stop.source.variants).flatMap(({ nodes }) =>
      nodes.map((node) => node.path),
    );
    const rule = `${side}-${phrase.aspect}-${narrowed ? 'narrowed' : 'widened'}` as const;
    finding = { ...change(rule, path, message), place, detail: phrase.detail };
  }

  const isNewOutputName = side === 'output' && fault.is === 'extra';
  if (declaredOnly && !isNewOutputName) return finding;
  const wasInMap = stops.some(({ member }) => {
    if (!member || member.inSource) return false;
    return (narrowed ? [member.parent.variant] : member.parent.targets).some((variant) => variant?.isMap);
  });
  const rule = canHurt(question) && wasInMap ? 'undeclared-values-changed' : 'undeclared-names-changed';
  const message = fault.is === 'extra' ? finding.message : `with undeclared names, ${finding.message}`;
  return { ...finding, ...change(rule, finding.path, message), detail: undefined };
}
