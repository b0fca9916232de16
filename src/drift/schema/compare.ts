import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { quote } from '../../base/quote.ts';
import { mapSteps, type Steps } from '../../base/steps.ts';
import { type Budget, Undecided } from '../logic/budget.ts';
import type { Change } from '../model/drift.ts';
import { change, type Rule, type Side } from '../model/rules.ts';
import type { Patterns } from '../pattern/patterns.ts';
import { Solver } from '../solver/solver.ts';
import { KIND, Terms } from '../solver/terms.ts';
import { alignSteps } from './align.ts';
import { Differences } from './differences.ts';
import { Inclusion } from './inclusion.ts';
import { type Defect, parseSchema } from './parse.ts';
import { type ComparedSchema, canBreak } from './query.ts';
import { Shapes } from './shape.ts';
import { textOnlyChanges } from './text-only.ts';

/** What the comparisons of one pair of tool lists share. */
export interface Workspace {
  budget: Budget;
  patterns: Patterns;
}

const UNDECIDABLE = 'it depends on a remote reference, or on a pattern or rule that is too hard to decide';

type Schema = Json | undefined;

/** The changes between two schemas that differ. Never empty. */
export function* compareSchemasSteps(before: Schema, after: Schema, side: Side, workspace: Workspace): Steps<Change[]> {
  const reworded = isObject(before) && isObject(after) && textOnlyChanges(before, after, side);
  if (reworded) return reworded;
  const comparison = new SchemaComparison(side, workspace);
  let undecidedReason: string | undefined;
  try {
    workspace.budget.begin(JSON.stringify([before, after]).length);
    const steps = comparison.runSteps(before, after);
    do yield;
    while (!workspace.budget.resume(() => steps.next()).done);
  } catch (error) {
    if (!(error instanceof Undecided)) throw error;
    undecidedReason = error.message;
  }
  const { path, isCompatible } = comparison;
  const changes = comparison.differences.list();
  if (undecidedReason && (isCompatible || changes.some(({ severity }) => severity === 'breaking'))) {
    changes.push(change('more-changes', path, `the ${side} schema may have more changes than are listed`));
  } else if (undecidedReason) {
    changes.push(change('undecided', path, `the ${side} schema changed and could not be compared: ${undecidedReason}`));
  }
  if (changes.length > 0) return changes;
  return [change('schema-respelled', path, `the ${side} schema says the same in another way`)];
}

interface SchemaWithDefects extends ComparedSchema {
  defects: Defect[];
}

class SchemaComparison {
  readonly differences: Differences;
  readonly path: string;
  /** Set once it is proven that no more breaks are to be found. The remaining searches only describe the change. */
  isCompatible = false;
  private readonly side: Side;
  private readonly solver: Solver;

  constructor(side: Side, { budget, patterns }: Workspace) {
    this.side = side;
    this.path = `/${side}Schema`;
    this.solver = new Solver(new Terms(budget), patterns);
    this.differences = new Differences(budget);
  }

  *runSteps(before: Schema, after: Schema): Steps<void> {
    if (!isObject(after)) this.schemaRemoved(before, after);
    else if (!isObject(before)) this.schemaAdded(this.read(after));
    else {
      const [old, now] = (yield* mapSteps([before, after], (schema) => this.read(schema))) as [
        SchemaWithDefects,
        SchemaWithDefects,
      ];
      if (this.staysUsable(old.defects, now.defects)) yield* this.compareSteps(old, now);
    }
  }

  private report(rule: Rule, message: string, path = this.path): void {
    this.differences.add(change(rule, path, message));
  }

  private read(schema: JsonObject): SchemaWithDefects {
    const { patterns, terms } = this.solver;
    const parsed = parseSchema(schema, this.path, patterns, terms.budget);
    return { ...parsed, shapes: new Shapes(this.solver, parsed.nodes.length) };
  }

  private schemaRemoved(before: Schema, after: Schema): void {
    const { side } = this;
    const isAbsent = (schema: Schema): boolean => schema === undefined || schema === null;
    if (side === 'output' && isAbsent(after) && isObject(before)) {
      const { root, shapes } = this.read(before);
      const promisedAnything = shapes.of([root]).variants.some((v) => v.properties.size > 0 || !v.canBe(KIND.object));
      if (promisedAnything)
        this.report('output-schema-removed', 'the output schema was removed, with all that it declared');
      else this.report('schema-root-changed', 'the output schema was removed, though it declared no field');
    } else if (isObject(before) || (side === 'output' && isAbsent(before) && !isAbsent(after))) {
      const problem = after === undefined ? 'it is missing' : `it is ${quote(after)}, not an object`;
      this.report(`${side}-schema-unusable`, `the ${side} schema became unusable: ${problem}`);
    }
  }

  private schemaAdded(now: SchemaWithDefects): void {
    if (this.side === 'output') {
      if (this.staysUsable([], now.defects)) this.report('output-schema-added', 'an output schema was added');
    } else if (now.defects.length === 0 && this.solver.holds(now.shapes.compiled.term(now.root), {})) {
      this.report('schema-repaired', 'the input schema became usable');
    } else throw new Undecided('the old one was unusable, and the new one does not take a call without arguments');
  }

  /** Schemas that both have defects are compared without the faulty parts, as lenient clients read them. */
  private staysUsable(old: Defect[], now: Defect[]): boolean {
    const { side } = this;
    const known = new Set(old.map(({ problem }) => problem));
    const fresh = now.find(({ problem }) => !known.has(problem));
    if (fresh && old.length === 0) {
      this.report(`${side}-schema-unusable`, `the ${side} schema became unusable: ${fresh.problem}`, fresh.path);
      return false;
    }
    if (fresh) this.report('undecided', `the ${side} schema has a new defect: ${fresh.problem}`, fresh.path);
    if (old[0] && now.length === 0)
      this.report('schema-repaired', `the ${side} schema lost its defect: ${old[0].problem}`);
    return true;
  }

  private *compareSteps(old: ComparedSchema, now: ComparedSchema): Steps<void> {
    const { side, differences } = this;
    const [was, is] = [old.shapes.of([old.root]), now.shapes.of([now.root])];
    yield* mapSteps([was, is], ({ variants }) => variants);
    const unmatched = yield* alignSteps(was, is, side, this.solver.terms, differences);
    if (was.term === is.term) return;
    if (side === 'input' && was.term.may === KIND.object && is.term.may & ~KIND.object) {
      this.report('schema-root-changed', 'the input schema no longer says type "object", which strict clients need');
    }

    const inclusion = (narrowed: boolean): Inclusion =>
      new Inclusion(
        { side, narrowed, source: narrowed ? old : now, target: narrowed ? now : old },
        unmatched,
        differences,
      );
    const breaksIfNarrowed = canBreak({ side, narrowed: true });
    const [breaking, compatible] = [inclusion(breaksIfNarrowed), inclusion(!breaksIfNarrowed)];

    if (!(yield* breaking.amongDeclaredNames())) throw new Undecided(UNDECIDABLE);
    if (!(yield* breaking.amongUntaggedCalls())) throw new Undecided(UNDECIDABLE);
    this.isCompatible = true;
    const isComplete = [
      yield* compatible.amongDeclaredNames(),
      yield* breaking.amongAllNames(),
      yield* compatible.amongAllNames(),
    ];
    if (isComplete.includes(false) && differences.list().every(({ severity }) => severity === 'cosmetic'))
      throw new Undecided(UNDECIDABLE);
  }
}
