import { type Json, updatedAt } from '../../base/json.ts';
import { groupBy } from '../../base/memo.ts';
import type { Steps } from '../../base/steps.ts';
import { TOO_COMPLEX, Undecided } from '../logic/budget.ts';
import { ALL } from '../logic/formula.ts';
import type { Change } from '../model/drift.ts';
import { change, REMOVED } from '../model/rules.ts';
import { valuesIn } from '../solver/arrays.ts';
import { isFound } from '../solver/solution.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, kindOf, type Term } from '../solver/terms.ts';
import type { UnmatchedName, UnmatchedNames } from './align.ts';
import type { CompiledSchema } from './compiled-schema.ts';
import { validatorAccepts } from './confirm.ts';
import { declaredOnly, hasOptionalTags } from './declared.ts';
import type { Difference, Differences } from './differences.ts';
import { explain } from './explain.ts';
import type { SchemaNode } from './node.ts';
import { canBreak, type InclusionQuery } from './query.ts';
import { type Tag, type Violation, ViolationFinder } from './violations.ts';

/**
 * If the validator runs out of steps on a witness with this many values, its size is the cause, not a hostile schema.
 */
const MANY_VALUES = 1000;

const takesWitness = ({ severity, rule }: Change): boolean =>
  severity === 'breaking' || rule === 'input-required-with-default' || rule === 'input-untagged-refused';

/**
 * Lists the ways in which the source schema is not included in the target. Each round finds a value that only the
 * source accepts, reports the constraint of the target that it violates, and waives that constraint, until no such
 * value is left.
 */
export class Inclusion {
  private readonly query: Omit<InclusionQuery, 'declaredOnly'>;
  private readonly differences: Differences;
  private readonly unmatched: UnmatchedNames;
  /** The removed names, by the innermost node of the object that lost them. */
  private readonly unproven: Map<SchemaNode | undefined, UnmatchedName[]>;
  private readonly solver: Solver;
  private readonly target: CompiledSchema;

  constructor(query: Omit<InclusionQuery, 'declaredOnly'>, unmatched: UnmatchedNames, differences: Differences) {
    this.query = query;
    this.differences = differences;
    this.unmatched = unmatched;
    this.unproven = groupBy(unmatched.removed, ({ now }) => now.nodes.at(-1));
    this.solver = query.source.shapes.solver;
    this.target = query.target.shapes.compiled.loosenedCopy();
  }

  /** Looks at the values that use declared names alone. False if the search was inconclusive. */
  amongDeclaredNames(): Steps<boolean> {
    const { source, side, narrowed } = this.query;
    // An added name is already reported, so it is not reported again because the old schema refuses it.
    for (const { name, old } of narrowed ? [] : this.unmatched.added) {
      if (old.isMap && old.properties.size === 0) continue;
      for (const node of old.nodes) if (node.otherProperties) this.target.tolerate(node, name);
    }
    // The schema of an added name can break callers only in an input that used to be free-form.
    if (!narrowed || side === 'output') this.waiveUnmatchedNames();
    return this.findAllSteps(declaredOnly(source.shapes.of([source.root]), side === 'input', this.solver), true);
  }

  /**
   * Looks at the calls that leave out a union's tag because it has a default, and use the names of another branch. A
   * validator takes such a call for whichever branch it fits, and the server may not, so its refusal is only risky.
   */
  *amongUntaggedCalls(): Steps<boolean> {
    const { source, side } = this.query;
    if (side === 'output' || !hasOptionalTags(source.nodes)) return true;
    const scope = declaredOnly(source.shapes.of([source.root]), true, this.solver, 'of any branch');
    return yield* this.findAllSteps(scope, true, (found) => ({
      ...found,
      ...change('input-untagged-refused', found.path, `in a call that leaves out the tag, ${found.message}`),
    }));
  }

  /** Looks at the values that are left. False if the search was inconclusive. */
  amongAllNames(): Steps<boolean> {
    if (this.query.narrowed && this.query.side === 'input') this.waiveUnmatchedNames();
    return this.findAllSteps(this.solver.terms.TRUE, false);
  }

  /** A name that only the target declares is already reported, which covers everything in its schema. */
  private waiveUnmatchedNames(): void {
    const { narrowed } = this.query;
    for (const { name, old, now } of narrowed ? this.unmatched.added : this.unmatched.removed) {
      for (const node of (narrowed ? now : old).nodes) this.target.waive(node, { keyword: 'properties', name });
    }
  }

  private *findAllSteps(
    scope: Term,
    declaredOnly: boolean,
    reword = (found: Difference): Difference => found,
  ): Steps<boolean> {
    const { terms } = this.solver;
    const { source, target, side } = this.query;
    const query = { ...this.query, declaredOnly };
    const finder = new ViolationFinder(target.shapes, this.target);
    // Arguments are always an object, whatever their schema says.
    const whole = terms.kinds(side === 'input' ? KIND.object : ALL);
    const accepted = terms.and([whole, scope, source.shapes.compiled.term(source.root)]);
    const parts = (): Term[] =>
      [source, target].flatMap(({ nodes, shapes }) => nodes.slice(1).map((node) => shapes.compiled.term(node)));
    for (;;) {
      yield;
      const solution = terms.budget.attempt('inclusion', () =>
        this.solver.example(terms.without(accepted, this.target.term(target.root))),
      );
      // A solver that ran out of steps is left in an inconsistent state, and cannot be used again.
      if (!solution) throw new Undecided(TOO_COMPLEX);
      if (solution === 'unknown' && this.solver.allowPlaceholders(parts)) continue;
      if (!isFound(solution)) return solution === 'none';
      const witness = solution.value;
      const found = finder.violations(target.root, { steps: [], value: witness }).map((violation) => {
        const { difference, declared } = explain(violation, witness, query);
        return { violation, difference: reword(difference), declared };
      });
      const isProof = canBreak(query) && found.some(({ difference }) => takesWitness(difference));
      const proof = isProof && this.proofFrom(witness);
      for (const { violation, difference, declared } of found) {
        this.differences.add({ ...difference, ...(takesWitness(difference) && proof) });
        this.waive(violation, declared);
      }
      const removal = found.find(
        ({ violation, difference }) => violation.is === 'extra' && difference.rule === REMOVED.input,
      );
      if (removal) this.proveOtherRemovals(removal.violation, witness, accepted);
    }
  }

  /**
   * Parameters are often removed in groups. Swapping the name in the witness for one proves the others, which saves a
   * round for each.
   */
  private proveOtherRemovals({ node, steps }: Violation, witness: Json, accepted: Term): void {
    const { solver } = this;
    const refused = steps.at(-1);
    const current = this.target.term(this.query.target.root);
    for (const { name, old, change } of this.unproven.get(node) ?? []) {
      const example = solver.example(old.at(name).term);
      if (name === refused || !isFound(example)) continue;
      const swapped = updatedAt(witness, steps.slice(0, -1), (object) =>
        Object.fromEntries([...Object.entries(object).filter(([key]) => key !== refused), [name, example.value]]),
      );
      if (!solver.holds(accepted, swapped) || solver.holds(current, swapped) !== false) continue;
      this.differences.add({ ...change, ...this.proofFrom(swapped) });
      this.target.tolerate(node, name);
    }
    this.unproven.delete(node);
  }

  /**
   * Confirms the value as a witness. One that has a placeholder, or is too large to confirm, proves the break but is
   * not shown.
   */
  private proofFrom(witness: Json): Pick<Change, 'witness' | 'outputWitness'> {
    if (!this.solver.isConcrete(witness)) return {};
    const { patterns, terms } = this.solver;
    const { source, target, side } = this.query;
    const accepts = ({ root }: InclusionQuery['source']): boolean =>
      validatorAccepts(root, witness, patterns, terms.budget);
    const isConfirmed = terms.budget.attempt('confirmation', () => accepts(source) && !accepts(target));
    if (isConfirmed) return side === 'input' ? { witness } : { outputWitness: witness };
    if (isConfirmed === false) throw new Undecided('a validator did not confirm the counterexample');
    if (valuesIn(witness, terms.budget) < MANY_VALUES) throw new Undecided(TOO_COMPLEX);
    return {};
  }

  private waive(violation: Violation, declared: string[]): void {
    const { terms } = this.solver;
    const { node, value } = violation;
    if (violation.is === 'extra' && declared[0] !== undefined) this.target.tolerate(node, declared[0]);
    else if (violation.is === 'extra' || violation.is === 'constraint') this.target.waive(node, violation.constraint);
    else if (violation.is === 'kind') this.target.admit(node, terms.kinds(ALL & ~this.target.term(node).may));
    else if (violation.is === 'unlisted') this.target.admit(node, terms.kinds(kindOf(value)));
    else this.target.admit(node, this.formOf(violation.tag, declared));
  }

  /** The objects with a tag that no branch has, or else those with the same declared names. */
  private formOf(tag: Tag | undefined, declared: string[]): Term {
    const { terms } = this.solver;
    if (tag) return terms.member(tag.name, terms.not(terms.among(tag.values)));
    return terms.and([terms.kinds(KIND.object), ...declared.map((name) => terms.member(name))]);
  }
}
