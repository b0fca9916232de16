import type { Json } from '../../base/json.ts';
import { ADDED, change, REMOVED } from '../rules.ts';
import { declaredNamesAt, type Fault } from './blame.ts';
import type { Finding } from './findings.ts';
import { MEMBER, subjectOf } from './label.ts';
import { conditionPhrase, phraseOf } from './phrases.ts';
import { canHurt, type Question } from './question.ts';
import { type Stop, stopsOn } from './stops.ts';

/** A fault at or below a name that only one schema declares is that name coming or going. */
function loneNameFinding(fault: Fault, stops: Stop[], question: Question): Finding | undefined {
  const { side, narrowed, declaredOnly } = question;
  const proves = canHurt(question) && declaredOnly;
  for (const stop of stops) {
    if (!stop.member) continue;
    const isExtra = fault.is === 'extra' && stop === stops.at(-1);
    const { inSource, inTarget, parent } = stop.member;
    // A member that is missing, but that another form has, is not one that came or went.
    if (stop.value === undefined && parent.source.declaration(stop.member.name)) continue;
    const [old, now] = narrowed ? [inSource, inTarget] : [inTarget, inSource];
    const name = `${MEMBER[side]} ${stop.label}`;
    if (old && !now) {
      if (proves) return change(REMOVED[side], old.path, `${name} was removed`);
      return change('undeclared-names-changed', old.path, `${name} is no longer declared in every form`);
    }
    // A new name can still hurt: as a parameter that is required or was free-form, or as a field of a typed map.
    const wasLeftOver = stop.value !== undefined && parent.partners.some((v) => v.isMap && v.properties.size > 0);
    const isHarmless = !proves || (side === 'output' && (isExtra || wasLeftOver));
    if (now && !old && isHarmless) return change(ADDED[side], now.path, `${name} was added`);
  }
  return undefined;
}

function requiredFinding(fault: Fault, stop: Stop, question: Question): Finding {
  const { side, narrowed, target } = question;
  const { name = '', inSource, inTarget, parent } = stop.member ?? {};
  const path = ((narrowed ? (inTarget ?? inSource) : (inSource ?? inTarget)) ?? fault.node).path;
  const [added, removed] =
    side === 'input' ? ['is now required', 'is no longer required'] : ['is now always present', 'may now be absent'];
  const text =
    narrowed && inTarget && !parent?.source.declaration(name)
      ? `new ${MEMBER[side]} ${stop.label} is required`
      : `${stop.label} ${narrowed ? added : removed}`;
  const message = text + conditionPhrase(fault.condition, target.shapes);
  return {
    ...change(`${side}-required-${narrowed ? 'added' : 'removed'}`, path, message),
    detail: stop.label.split('.').at(-1),
  };
}

function valueFinding(fault: Fault, last: Stop, { side, narrowed, target }: Question): Finding {
  const stop = (fault.is === 'extra' && last.member?.parent) || last;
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
  const place = (narrowed ? stop.targets : stop.source.variants).flatMap(({ nodes }) => nodes.map((node) => node.path));
  const rule = `${side}-${phrase.aspect}-${narrowed ? 'narrowed' : 'widened'}` as const;
  return { ...change(rule, path, message), place, detail: phrase.detail };
}

/** What takes an undeclared name to show breaks no caller, and nor does one more name in a result. */
function byScope(finding: Finding, fault: Fault, stops: Stop[], question: Question): Finding {
  const { side, narrowed, declaredOnly } = question;
  if (declaredOnly && !(side === 'output' && fault.is === 'extra')) return finding;
  const wasInMap = stops.some(({ member }) => {
    if (!member || member.inSource) return false;
    return (narrowed ? [member.parent.variant] : member.parent.targets).some((variant) => variant?.isMap);
  });
  const rule = canHurt(question) && wasInMap ? 'undeclared-values-changed' : 'undeclared-names-changed';
  const message = fault.is === 'extra' ? finding.message : `with undeclared names, ${finding.message}`;
  return { ...finding, ...change(rule, finding.path, message), detail: undefined };
}

interface Explanation {
  finding: Finding;
  /** The names at fault that the source declares. They are waived one by one, and any others all at once. */
  declared: string[];
}

/** Puts a fault into words, under the rule that its direction gives it. */
export function explain(fault: Fault, witness: Json, question: Question): Explanation {
  const missing = fault.is === 'check' && fault.check.keyword === 'required' ? [fault.check.name as string] : [];
  const stops = stopsOn([...fault.steps, ...missing], witness, question);
  const last = stops.at(-1) as Stop;
  const holder = fault.is === 'extra' ? last.member?.parent : last;
  const declared = declaredNamesAt(fault, holder?.variant);

  // A form that only one schema has is one edit, however many checks it fails.
  const strange = stops.find(({ strangeForm }) => strangeForm);
  if (strange?.strangeForm) {
    const form = fault.is === 'form' && strange === last ? fault : strange.strangeForm;
    return { finding: byScope(valueFinding(form, strange, question), form, stops, question), declared };
  }
  const lone = loneNameFinding(fault, stops, question);
  if (lone) return { finding: lone, declared };
  const finding = missing.length > 0 ? requiredFinding(fault, last, question) : valueFinding(fault, last, question);
  return { finding: byScope(finding, fault, stops, question), declared };
}
