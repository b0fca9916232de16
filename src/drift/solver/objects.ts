import type { Json } from '../../base/json.ts';
import { groupBy } from '../../base/memo.ts';
import { ALL } from '../logic/formula.ts';
import { type Assumptions, allFound, firstFound, isFound, type Solution, type SolverContext } from './solution.ts';
import { KIND, type Term } from './terms.ts';

/** The members that the object will have, each with the term that its value must satisfy. */
type Members = ReadonlyMap<string, Term>;

type Requirement = { name: Term; value: Term };

/** The term `TRUE` if the name is in `names`, `FALSE` if it is not, and an opaque term if that is unknown. */
function ifNamed(names: Term, name: string, solver: SolverContext): Term {
  const { terms } = solver;
  const truth = solver.holds(names, name);
  if (truth === undefined) return terms.opaque(`${names.id} ${name}`, ALL);
  return truth ? terms.TRUE : terms.FALSE;
}

/** Returns the term that a member of a given name must satisfy if it is present. */
export function memberTerms(assumptions: Assumptions, solver: SolverContext): (name: string) => Term {
  const { terms } = solver;
  const present = groupBy(assumptions.yes('member'), ({ name }) => name);
  const banned = groupBy(assumptions.no('member'), ({ name }) => name);
  const bans = assumptions.no('someMember');
  return (name) =>
    terms.and([
      ...(present.get(name) ?? []).map(({ value }) => value),
      ...(banned.get(name) ?? []).map(({ value }) => terms.not(value)),
      ...bans.map((ban) => terms.implies(ifNamed(ban.name, name, solver), terms.not(ban.value))),
    ]);
}

/** Finds an object. It tries each distinct way to name the required members, then finds a value for each. */
export function exampleObject(assumptions: Assumptions, solver: SolverContext): Solution {
  const { terms } = solver;
  const { minSize, maxSize } = assumptions;
  if (minSize > maxSize) return 'none';
  const termFor = memberTerms(assumptions, solver);
  const requirements = assumptions.yes('someMember');
  const nameRules = [
    ...assumptions.no('someMember'),
    ...requirements.map(({ name }) => ({ name, value: terms.FALSE })),
  ];

  /**
   * Names that the schema does not mention differ only in which rules match them. Yields one name for each such class.
   */
  function* freshNames({ name, value }: Requirement, next: number): Generator<Solution> {
    const found = solver.example(name);
    if (found === 'none' || solver.example(value) === 'none') return;
    const ban = nameRules[next];
    if (!ban) yield found;
    else {
      yield* freshNames({ name: terms.without(name, ban.name), value }, next + 1);
      yield* freshNames({ name: terms.and([name, ban.name]), value: terms.without(value, ban.value) }, next + 1);
    }
  }

  /** Each way to meet the requirement with one member. */
  function* meeting(requirement: Requirement, members: Members): Generator<Members | 'unknown'> {
    const known = [...new Set([...members.keys(), ...assumptions.no('member').map(({ name }) => name)])];
    const withMember = (name: string): (Members | 'unknown')[] => {
      const named = ifNamed(requirement.name, name, solver);
      const term =
        named === terms.FALSE ? named : terms.and([named, members.get(name) ?? termFor(name), requirement.value]);
      if (solver.example(term) === 'none') return [];
      terms.budget.spend(members.size / 4);
      return [new Map(members).set(name, term)];
    };
    for (const name of known) yield* withMember(name);
    const unmentioned = terms.without(terms.and([terms.kinds(KIND.string), requirement.name]), terms.among(known));
    for (const name of freshNames({ name: unmentioned, value: requirement.value }, 0)) {
      yield* isFound(name) ? withMember(name.value as string) : (['unknown'] as const);
    }
  }

  const finish = (members: Members): Solution => {
    const values = allFound(members.values(), (term) => solver.example(term));
    if (!isFound(values)) return values;
    return { value: Object.fromEntries([...members.keys()].map((name, i) => [name, values.value[i] as Json])) };
  };

  const extend = (members: Members, next: number): Solution => {
    if (members.size > maxSize) return 'none';
    const requirement = requirements[next];
    if (requirement)
      return firstFound(meeting(requirement, members), (met) => (met === 'unknown' ? met : extend(met, next + 1)));
    if (members.size >= minSize) return finish(members);
    // Members do not depend on each other, so any one more will do.
    const [larger] = meeting({ name: terms.not(terms.among([...members.keys()])), value: terms.TRUE }, members);
    if (larger === undefined) return 'none';
    return larger === 'unknown' ? larger : extend(larger, next);
  };

  const required = new Map(assumptions.yes('member').map(({ name }) => [name, termFor(name)]));
  const isImpossible = requirements.length > 0 && finish(required) === 'none';
  return isImpossible ? 'none' : extend(required, 0);
}
