import { type Json, updatedAt } from '../../base/json.ts';
import { groupBy } from '../../base/memo.ts';
import type { Steps } from '../../base/steps.ts';
import { TOO_COMPLEX, Undecided } from '../budget.ts';
import type { Change } from '../drift.ts';
import { ALL } from '../formula.ts';
import { REMOVED } from '../rules.ts';
import { valuesIn } from '../solver/arrays.ts';
import { isFound } from '../solver/facts.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, kindOf, type Term } from '../solver/terms.ts';
import type { LoneName, LoneNames } from './align.ts';
import { Blame, type Fault, type Tag } from './blame.ts';
import { validatorAccepts } from './confirm.ts';
import { declaredOnly } from './declared.ts';
import { explain } from './explain.ts';
import type { Findings } from './findings.ts';
import type { Meaning } from './meaning.ts';
import type { SchemaNode } from './node.ts';
import { canHurt, type Question } from './question.ts';

/** Where a validator cannot finish with so many, the cause is the size of the witness and no trick of the schema. */
const MANY_VALUES = 1000;

/**
 * Lists the ways in which the source schema is not included in the target. Each round finds a value that only the
 * source accepts, blames a check of the target, and waives that check, until no such value is left.
 */
export class Inclusion {
  private readonly question: Omit<Question, 'declaredOnly'>;
  private readonly findings: Findings;
  private readonly lone: LoneNames;
  /** The removed names, by the innermost node of the object that lost them. */
  private readonly unproven: Map<SchemaNode | undefined, LoneName[]>;
  private readonly solver: Solver;
  private readonly target: Meaning;

  constructor(question: Omit<Question, 'declaredOnly'>, lone: LoneNames, findings: Findings) {
    this.question = question;
    this.findings = findings;
    this.lone = lone;
    this.unproven = groupBy(lone.removed, ({ now }) => now.nodes.at(-1));
    this.solver = question.source.shapes.solver;
    this.target = question.target.shapes.meaning.loosenedCopy();
  }

  /** Looks at the values that use declared names alone. False if the search was inconclusive. */
  amongDeclaredNames(): Steps<boolean> {
    const { source, side, narrowed } = this.question;
    // The old schema's refusal of a name that was added is no news.
    for (const { name, old } of narrowed ? [] : this.lone.added) {
      if (old.isMap && old.properties.size === 0) continue;
      for (const node of old.nodes) if (node.otherProperties) this.target.tolerate(node, name);
    }
    // Only an input that was free-form can be hurt by what a new name must hold.
    if (!narrowed || side === 'output') this.waiveLoneNames();
    return this.exhaust(declaredOnly(source.shapes.of([source.root]), side === 'input', this.solver), true);
  }

  /** Looks at the values that are left. False if the search was inconclusive. */
  amongAllNames(): Steps<boolean> {
    if (this.question.narrowed && this.question.side === 'input') this.waiveLoneNames();
    return this.exhaust(this.solver.terms.TRUE, false);
  }

  /** A name that only the target declares was reported already, with all that it holds. */
  private waiveLoneNames(): void {
    const { narrowed } = this.question;
    for (const { name, old, now } of narrowed ? this.lone.added : this.lone.removed) {
      for (const node of (narrowed ? now : old).nodes) this.target.waive(node, { keyword: 'properties', name });
    }
  }

  private *exhaust(scope: Term, declaredOnly: boolean): Steps<boolean> {
    const { terms } = this.solver;
    const { source, target, side } = this.question;
    const question = { ...this.question, declaredOnly };
    const blame = new Blame(target.shapes, this.target);
    // Arguments are always an object, whatever their schema says.
    const whole = terms.kinds(side === 'input' ? KIND.object : ALL);
    const accepted = terms.and([whole, scope, source.shapes.meaning.term(source.root)]);
    const parts = (): Term[] =>
      [source, target].flatMap(({ nodes, shapes }) => nodes.slice(1).map((node) => shapes.meaning.term(node)));
    for (;;) {
      yield;
      const answer = terms.budget.attempt('inclusion', () =>
        this.solver.example(terms.without(accepted, this.target.term(target.root))),
      );
      // A solver that was cut short is of no more use.
      if (!answer) throw new Undecided(TOO_COMPLEX);
      if (answer === 'unknown' && this.solver.allowStandIns(parts)) continue;
      if (!isFound(answer)) return answer === 'none';
      const witness = answer.value;
      const found = blame
        .faults(target.root, { steps: [], value: witness })
        .map((fault) => ({ fault, ...explain(fault, witness, question) }));
      const isProof = canHurt(question) && found.some(({ finding }) => finding.severity === 'breaking');
      const proof = isProof && this.proofFrom(witness);
      for (const { fault, finding, declared } of found) {
        this.findings.add({ ...finding, ...(finding.severity === 'breaking' && proof) });
        this.waive(fault, declared);
      }
      const removal = found.find(({ fault, finding }) => fault.is === 'extra' && finding.rule === REMOVED.input);
      if (removal) this.proveOtherRemovals(removal.fault, witness, accepted);
    }
  }

  /** Parameters often go in groups. The witness for one serves the others with a swap, which spares a round each. */
  private proveOtherRemovals({ node, steps }: Fault, witness: Json, accepted: Term): void {
    const { solver } = this;
    const refused = steps.at(-1);
    const current = this.target.term(this.question.target.root);
    for (const { name, old, change } of this.unproven.get(node) ?? []) {
      const example = solver.example(old.at(name).term);
      if (name === refused || !isFound(example)) continue;
      const swapped = updatedAt(witness, steps.slice(0, -1), (object) =>
        Object.fromEntries([...Object.entries(object).filter(([key]) => key !== refused), [name, example.value]]),
      );
      if (!solver.holds(accepted, swapped) || solver.holds(current, swapped) !== false) continue;
      this.findings.add({ ...change, ...this.proofFrom(swapped) });
      this.target.tolerate(node, name);
    }
    this.unproven.delete(node);
  }

  /** The value as a confirmed witness. One with a stand-in, or too long to confirm, proves the break but is not shown. */
  private proofFrom(witness: Json): Pick<Change, 'witness' | 'outputWitness'> {
    if (!this.solver.isConcrete(witness)) return {};
    const { patterns, terms } = this.solver;
    const { source, target, side } = this.question;
    const accepts = ({ root }: Question['source']): boolean => validatorAccepts(root, witness, patterns, terms.budget);
    const isConfirmed = terms.budget.attempt('confirmation', () => accepts(source) && !accepts(target));
    if (isConfirmed) return side === 'input' ? { witness } : { outputWitness: witness };
    if (isConfirmed === false) throw new Undecided('a validator did not confirm the counterexample');
    if (valuesIn(witness, terms.budget) < MANY_VALUES) throw new Undecided(TOO_COMPLEX);
    return {};
  }

  private waive(fault: Fault, declared: string[]): void {
    const { terms } = this.solver;
    const { node, value } = fault;
    if (fault.is === 'extra' && declared[0] !== undefined) this.target.tolerate(node, declared[0]);
    else if (fault.is === 'extra' || fault.is === 'check') this.target.waive(node, fault.check);
    else if (fault.is === 'kind') this.target.admit(node, terms.kinds(ALL & ~this.target.term(node).may));
    else if (fault.is === 'unlisted') this.target.admit(node, terms.kinds(kindOf(value)));
    else this.target.admit(node, this.formOf(fault.tag, declared));
  }

  /** The objects with a tag that no branch has, or else those with the same declared names. */
  private formOf(tag: Tag | undefined, declared: string[]): Term {
    const { terms } = this.solver;
    if (tag) return terms.member(tag.name, terms.not(terms.among(tag.values)));
    return terms.and([terms.kinds(KIND.object), ...declared.map((name) => terms.member(name))]);
  }
}
