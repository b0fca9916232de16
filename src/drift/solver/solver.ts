import type { Json } from '../../base/json.ts';
import { getOrCreate, once } from '../../base/memo.ts';
import type { Patterns } from '../pattern/patterns.ts';
import { exampleArray } from './arrays.ts';
import { Evaluator, every } from './evaluate.ts';
import { exampleNumber } from './numbers.ts';
import { exampleObject, memberTerms } from './objects.ts';
import { Placeholders } from './placeholders.ts';
import { Assumptions, firstFound, isFound, type Solution, type SolverContext } from './solution.ts';
import { exampleString } from './strings.ts';
import { KIND, kindOf, type Term, type Terms, type Truth } from './terms.ts';

/** Finds a small value in a term, or proves that the term is empty. A ⊆ B exactly when "A without B" is empty. */
export class Solver implements SolverContext {
  readonly terms: Terms;
  readonly patterns: Patterns;
  private readonly evaluator: Evaluator;
  private readonly goals = new Map<Term, Term>();
  private readonly solutions = new Map<Term, Solution>();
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

  /** From now on, uses a placeholder for any part that no example can be built for. False if that was already so. */
  allowPlaceholders(parts: () => Term[]): boolean {
    if (this.evaluator.placeholders) return false;
    this.evaluator.placeholders = new Placeholders(parts(), new Solver(this.terms, this.patterns));
    for (const [goal, solution] of this.solutions) if (solution === 'unknown') this.solutions.delete(goal);
    return true;
  }

  placeholder(term: Term): Solution {
    return this.evaluator.placeholders?.add(term) ?? 'unknown';
  }

  /** Whether an example has no placeholders, and so can be shown. */
  isConcrete(value: Json): boolean {
    return !this.evaluator.placeholders?.areIn(value);
  }

  example(term: Term): Solution {
    this.terms.budget.spend(0.5);
    const goal = getOrCreate(this.goals, term, () => this.unfolded(term));
    const known = this.solutions.get(goal);
    if (known) return known;
    // The smallest example of a recursive goal contains no other example of it, so the inner goal is assumed to be
    // empty.
    if (this.open.has(goal)) {
      this.open.set(goal, true);
      return 'none';
    }
    this.open.set(goal, false);
    const mark = this.withoutExample.length;
    const kinds = Object.values(KIND).filter((kind) => goal.may & kind);
    const built = firstFound(kinds, (kind) => new Search(this, kind).assuming(goal));
    const solution = (built === 'unknown' && this.evaluator.placeholders?.example(goal)) || built;
    // Results that relied on the assumption that this goal is empty are no longer valid.
    if (solution !== 'none' && this.open.get(goal)) {
      for (const stale of this.withoutExample.splice(mark)) this.solutions.delete(stale);
    }
    this.open.delete(goal);
    this.solutions.set(goal, solution);
    if (!isFound(solution)) this.withoutExample.push(goal);
    return solution;
  }

  /** Expands the outermost lazy parts, so that a goal is the same object through whichever reference it is reached. */
  private unfolded(term: Term): Term {
    if (term.op === 'lazy') return this.unfolded(term.body());
    if (term.op === 'not' && term.body.op === 'lazy') return this.unfolded(this.terms.not(term.body.body()));
    return term.op === 'and' ? this.terms.and(term.body.map((part) => this.unfolded(part))) : term;
  }
}

/**
 * The search for a value of one kind. It builds a value from the atoms that are certain, and branches on a disjunction
 * only when that value fails it. Most disjunctions need no branching.
 */
class Search {
  private readonly solver: SolverContext;
  private readonly kind: number;
  private readonly assumed = new Set<Term>();
  private readonly trail: Term[] = [];

  constructor(solver: SolverContext, kind: number) {
    this.solver = solver;
    this.kind = kind;
  }

  assuming(term: Term): Solution {
    const mark = this.trail.length;
    const solution = this.assume(term) ? this.decide() : 'none';
    for (const undone of this.trail.splice(mark)) this.assumed.delete(undone);
    return solution;
  }

  private isTrue(term: Term): boolean {
    return (term.must & this.kind) !== 0 || this.assumed.has(term);
  }

  private isFalse(term: Term): boolean {
    return this.isTrue(this.solver.terms.not(term));
  }

  /** Returns false if the term directly contradicts what is already assumed. */
  private assume(term: Term): boolean {
    const { terms } = this.solver;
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
    const { terms } = this.solver;
    terms.budget.spend(term.body.body.length / 8);
    if (term.body.body.some((part) => this.isFalse(part))) return undefined;
    return term.body.body.filter((part) => !this.isTrue(part)).map((part) => terms.not(part));
  }

  private decide(): Solution {
    this.solver.terms.budget.spend(4 + this.trail.length / 2);
    const assumptions = new Assumptions(this.trail);
    const listed = this.listed(assumptions);
    if (listed) return firstFound(listed, (value) => this.tested(value));

    const choices = this.trail.flatMap((term) => {
      const options = this.optionsOf(term);
      return options ? [{ term, options }] : [];
    });
    choices.sort((a, b) => a.options.length - b.options.length);
    const branch = (options: Term[]): Solution => this.branch(options, assumptions);
    const [narrowest] = choices;
    if (narrowest && narrowest.options.length <= 1) return branch(narrowest.options);

    const candidate = this.build(assumptions);
    if (candidate === 'none') return candidate;
    if (candidate === 'unknown') return narrowest ? branch(narrowest.options) : candidate;
    const failed = choices.find(({ term }) => !this.solver.holds(term, candidate.value));
    if (failed) return branch(failed.options);
    if (isFound(this.tested(candidate.value))) return candidate;
    return narrowest ? branch(narrowest.options) : 'unknown';
  }

  private branch(options: Term[], assumptions: Assumptions): Solution {
    const { solver } = this;
    const termFor = once(() => memberTerms(assumptions, solver));
    // Most options require one member that is impossible, which can be seen without solving for the other members.
    const isImpossible = (option: Term): boolean =>
      option.op === 'atom' &&
      option.body.is === 'member' &&
      solver.example(solver.terms.and([termFor()(option.body.name), option.body.value])) === 'none';
    // The shallowest option gives the smallest example.
    const shallowestFirst = options.sort((a, b) => a.depth - b.depth);
    return firstFound(shallowestFirst, (option) => (isImpossible(option) ? 'none' : this.assuming(option)));
  }

  /** Every value that is still possible, where they are few enough to list. */
  private listed(assumptions: Assumptions): Json[] | undefined {
    if (this.kind === KIND.null) return [null];
    if (this.kind === KIND.boolean) return [true, false];
    const [among] = assumptions.yes('among');
    return among && [...among.values].filter((value) => kindOf(value) === this.kind);
  }

  private tested(value: Json): Solution {
    const truth = every(this.trail, (term) => this.solver.holds(term, value));
    if (truth === undefined) return 'unknown';
    return truth ? { value } : 'none';
  }

  private build(assumptions: Assumptions): Solution {
    if (this.kind === KIND.string) return exampleString(assumptions, this.solver);
    if (this.kind === KIND.number) return exampleNumber(assumptions, this.solver.terms.budget);
    return this.kind === KIND.array ? exampleArray(assumptions, this.solver) : exampleObject(assumptions, this.solver);
  }
}
