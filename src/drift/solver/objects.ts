import type { Json } from '../../base/json.ts';
import { groupBy } from '../../base/memo.ts';
import { ALL } from '../formula.ts';
import { type Answer, allFound, type Facts, firstFound, isFound, type Reasoner } from './facts.ts';
import { KIND, type Term } from './terms.ts';

/** The members that the object will have, and what is asked of each. */
type Members = ReadonlyMap<string, Term>;

type Demand = { name: Term; value: Term };

/** True or false of every value, as the name is one of `names` or not. */
function ifNamed(names: Term, name: string, reasoner: Reasoner): Term {
  const { terms } = reasoner;
  const truth = reasoner.holds(names, name);
  if (truth === undefined) return terms.opaque(`${names.id} ${name}`, ALL);
  return truth ? terms.TRUE : terms.FALSE;
}

/** What the facts ask of each member that is present. */
export function memberTerms(facts: Facts, reasoner: Reasoner): (name: string) => Term {
  const { terms } = reasoner;
  const present = groupBy(facts.yes('member'), ({ name }) => name);
  const banned = groupBy(facts.no('member'), ({ name }) => name);
  const bans = facts.no('someMember');
  return (name) =>
    terms.and([
      ...(present.get(name) ?? []).map(({ value }) => value),
      ...(banned.get(name) ?? []).map(({ value }) => terms.not(value)),
      ...bans.map((ban) => terms.implies(ifNamed(ban.name, name, reasoner), terms.not(ban.value))),
    ]);
}

/** Gives each member that must exist a name, in every way that matters, and finds a value for each. */
export function exampleObject(facts: Facts, reasoner: Reasoner): Answer {
  const { terms } = reasoner;
  const { minSize, maxSize } = facts;
  if (minSize > maxSize) return 'none';
  const termFor = memberTerms(facts, reasoner);
  const demands = facts.yes('someMember');
  const nameRules = [...facts.no('someMember'), ...demands.map(({ name }) => ({ name, value: terms.FALSE }))];

  /** Names that nothing mentions differ only in which rules they fall under: one name for each such class. */
  function* freshNames({ name, value }: Demand, next: number): Generator<Answer> {
    const found = reasoner.example(name);
    if (found === 'none' || reasoner.example(value) === 'none') return;
    const ban = nameRules[next];
    if (!ban) yield found;
    else {
      yield* freshNames({ name: terms.without(name, ban.name), value }, next + 1);
      yield* freshNames({ name: terms.and([name, ban.name]), value: terms.without(value, ban.value) }, next + 1);
    }
  }

  /** Each way to meet the demand with one member. */
  function* meeting(demand: Demand, members: Members): Generator<Members | 'unknown'> {
    const known = [...new Set([...members.keys(), ...facts.no('member').map(({ name }) => name)])];
    const withMember = (name: string): (Members | 'unknown')[] => {
      const named = ifNamed(demand.name, name, reasoner);
      const term = named === terms.FALSE ? named : terms.and([named, members.get(name) ?? termFor(name), demand.value]);
      if (reasoner.example(term) === 'none') return [];
      terms.budget.spend(members.size / 4);
      return [new Map(members).set(name, term)];
    };
    for (const name of known) yield* withMember(name);
    const unmentioned = terms.without(terms.and([terms.kinds(KIND.string), demand.name]), terms.among(known));
    for (const name of freshNames({ name: unmentioned, value: demand.value }, 0)) {
      yield* isFound(name) ? withMember(name.value as string) : (['unknown'] as const);
    }
  }

  const finish = (members: Members): Answer => {
    const values = allFound(members.values(), (term) => reasoner.example(term));
    if (!isFound(values)) return values;
    return { value: Object.fromEntries([...members.keys()].map((name, i) => [name, values.value[i] as Json])) };
  };

  const extend = (members: Members, next: number): Answer => {
    if (members.size > maxSize) return 'none';
    const demand = demands[next];
    if (demand) return firstFound(meeting(demand, members), (met) => (met === 'unknown' ? met : extend(met, next + 1)));
    if (members.size >= minSize) return finish(members);
    // Members do not depend on each other, so any one more will do.
    const [larger] = meeting({ name: terms.not(terms.among([...members.keys()])), value: terms.TRUE }, members);
    if (larger === undefined) return 'none';
    return larger === 'unknown' ? larger : extend(larger, next);
  };

  const required = new Map(facts.yes('member').map(({ name }) => [name, termFor(name)]));
  const isHopeless = demands.length > 0 && finish(required) === 'none';
  return isHopeless ? 'none' : extend(required, 0);
}
