import type { Json } from '../../base/json.ts';
import { getOrCreate, once } from '../../base/memo.ts';
import type { Patterns } from '../pattern/patterns.ts';
import { exampleArray } from './arrays.ts';
import { Evaluator, every, type Truth } from './evaluate.ts';
import { type Answer, Facts, firstFound, isFound, type Reasoner } from './facts.ts';
import { exampleNumber } from './numbers.ts';
import { exampleObject, memberTerms } from './objects.ts';
import { StandIns } from './stand-ins.ts';
import { exampleString } from './strings.ts';
import { KIND, kindOf, type Term, type Terms } from './terms.ts';

/** Finds a small value in a term, or proves that the term is empty. A ⊆ B exactly when "A without B" is empty. */
export class Solver implements Reasoner {
  readonly terms: Terms;
  readonly patterns: Patterns;
  private readonly evaluator: Evaluator;
  private readonly goals = new Map<Term, Term>();
  private readonly answers = new Map<Term, Answer>();
  /** The goals being worked on, and whether each was met again inside itself. */
  private readonly open = new Map<Term, boolean>();
  private readonly withoutExample: Term[] = [];

  constructor(terms: Terms, patterns: Patterns) {
    this.terms = terms;
    this.patterns = patterns;
    this.evaluator = new Evaluator(terms.budget, patterns);
  }

  holds(term: Term, value: Json): Truth {
    return this.evaluator.holds(term, value);
  }

  /** From now on, a part that no example can be built for has a stand-in. False if that was so already. */
  allowStandIns(parts: () => Term[]): boolean {
    if (this.evaluator.standIns) return false;
    this.evaluator.standIns = new StandIns(parts(), new Solver(this.terms, this.patterns));
    for (const [goal, answer] of this.answers) if (answer === 'unknown') this.answers.delete(goal);
    return true;
  }

  standIn(term: Term): Answer {
    return this.evaluator.standIns?.add(term) ?? 'unknown';
  }

  /** Whether an example is free of stand-ins, and so can be shown. */
  isConcrete(value: Json): boolean {
    return !this.evaluator.standIns?.areIn(value);
  }

  example(term: Term): Answer {
    this.terms.budget.spend(0.5);
    const goal = getOrCreate(this.goals, term, () => this.unfolded(term));
    const known = this.answers.get(goal);
    if (known) return known;
    // The smallest example of a recursive goal holds no other example of it.
    if (this.open.has(goal)) {
      this.open.set(goal, true);
      return 'none';
    }
    this.open.set(goal, false);
    const mark = this.withoutExample.length;
    const kinds = Object.values(KIND).filter((kind) => goal.may & kind);
    const built = firstFound(kinds, (kind) => new Search(this, kind).assuming(goal));
    const answer = (built === 'unknown' && this.evaluator.standIns?.example(goal)) || built;
    // What was concluded while this goal passed for empty no longer stands.
    if (answer !== 'none' && this.open.get(goal)) {
      for (const doubtful of this.withoutExample.splice(mark)) this.answers.delete(doubtful);
    }
    this.open.delete(goal);
    this.answers.set(goal, answer);
    if (!isFound(answer)) this.withoutExample.push(goal);
    return answer;
  }

  /** With its outermost lazy parts built, so that a goal is known again by whichever reference it is reached. */
  private unfolded(term: Term): Term {
    if (term.op === 'lazy') return this.unfolded(term.body());
    if (term.op === 'not' && term.body.op === 'lazy') return this.unfolded(this.terms.not(term.body.body()));
    return term.op === 'and' ? this.terms.and(term.body.map((part) => this.unfolded(part))) : term;
  }
}

/**
 * The search for a value of one kind. It builds a value from the atoms that are certain, and opens a disjunction only
 * when that value fails it. Most disjunctions are never opened.
 */
class Search {
  private readonly reasoner: Reasoner;
  private readonly kind: number;
  private readonly assumed = new Set<Term>();
  private readonly trail: Term[] = [];

  constructor(reasoner: Reasoner, kind: number) {
    this.reasoner = reasoner;
    this.kind = kind;
  }

  assuming(term: Term): Answer {
    const mark = this.trail.length;
    const answer = this.assume(term) ? this.decide() : 'none';
    for (const undone of this.trail.splice(mark)) this.assumed.delete(undone);
    return answer;
  }

  private isTrue(term: Term): boolean {
    return (term.must & this.kind) !== 0 || this.assumed.has(term);
  }

  private isFalse(term: Term): boolean {
    return this.isTrue(this.reasoner.terms.not(term));
  }

  /** False on a plain contradiction. */
  private assume(term: Term): boolean {
    const { terms } = this.reasoner;
    terms.budget.spend(0.5);
    if (this.isTrue(term)) return true;
    if (this.isFalse(term)) return false;
    this.assumed.add(term);
    this.trail.push(term);
    if (term.op === 'and') return term.body.every((part) => this.assume(part));
    if (term.op === 'lazy') return this.assume(term.body());
    if (term.op !== 'not') return true;
    if (term.body.op === 'lazy') return this.assume(terms.not(term.body.body()));
    const options = this.optionsOf(term);
    return options === undefined || options.length > 1 || options.some((only) => this.assume(only));
  }

  /** The ways left to make a disjunction true. Undefined for one that is true already, and for any other term. */
  private optionsOf(term: Term): Term[] | undefined {
    if (term.op !== 'not' || term.body.op !== 'and') return undefined;
    const { terms } = this.reasoner;
    terms.budget.spend(term.body.body.length / 8);
    if (term.body.body.some((part) => this.isFalse(part))) return undefined;
    return term.body.body.filter((part) => !this.isTrue(part)).map((part) => terms.not(part));
  }

  private decide(): Answer {
    this.reasoner.terms.budget.spend(4 + this.trail.length / 2);
    const facts = new Facts(this.trail);
    const listed = this.listed(facts);
    if (listed) return firstFound(listed, (value) => this.tested(value));

    const choices = this.trail.flatMap((term) => {
      const options = this.optionsOf(term);
      return options ? [{ term, options }] : [];
    });
    choices.sort((a, b) => a.options.length - b.options.length);
    const branch = (options: Term[]): Answer => this.branch(options, facts);
    const [narrowest] = choices;
    if (narrowest && narrowest.options.length <= 1) return branch(narrowest.options);

    const candidate = this.build(facts);
    if (candidate === 'none') return candidate;
    if (candidate === 'unknown') return narrowest ? branch(narrowest.options) : candidate;
    const failed = choices.find(({ term }) => !this.reasoner.holds(term, candidate.value));
    if (failed) return branch(failed.options);
    if (isFound(this.tested(candidate.value))) return candidate;
    return narrowest ? branch(narrowest.options) : 'unknown';
  }

  private branch(options: Term[], facts: Facts): Answer {
    const { reasoner } = this;
    const termFor = once(() => memberTerms(facts, reasoner));
    // Most options ask for one member that cannot be, which shows without a look at the others.
    const isHopeless = (option: Term): boolean =>
      option.op === 'atom' &&
      option.body.is === 'member' &&
      reasoner.example(reasoner.terms.and([termFor()(option.body.name), option.body.value])) === 'none';
    // The shallowest option gives the smallest example.
    const shallowestFirst = options.sort((a, b) => a.depth - b.depth);
    return firstFound(shallowestFirst, (option) => (isHopeless(option) ? 'none' : this.assuming(option)));
  }

  /** Every value that is still possible, where they are few enough to list. */
  private listed(facts: Facts): Json[] | undefined {
    if (this.kind === KIND.null) return [null];
    if (this.kind === KIND.boolean) return [true, false];
    const [among] = facts.yes('among');
    return among && [...among.values].filter((value) => kindOf(value) === this.kind);
  }

  private tested(value: Json): Answer {
    const truth = every(this.trail, (term) => this.reasoner.holds(term, value));
    if (truth === undefined) return 'unknown';
    return truth ? { value } : 'none';
  }

  private build(facts: Facts): Answer {
    if (this.kind === KIND.string) return exampleString(facts, this.reasoner);
    if (this.kind === KIND.number) return exampleNumber(facts, this.reasoner.terms.budget);
    return this.kind === KIND.array ? exampleArray(facts, this.reasoner) : exampleObject(facts, this.reasoner);
  }
}
