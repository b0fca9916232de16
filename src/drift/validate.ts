// Holds a value against a server's schema. The schema is not trusted: patterns run in linear time, and work is bounded.
import { isObject, type Json, type JsonObject, pointerTo } from '../base/json.ts';
import { listOf, printable, quote } from '../base/quote.ts';
import { Budget, Undecided } from './logic/budget.ts';
import { Patterns } from './pattern/patterns.ts';
import { labelBelow } from './schema/label.ts';
import type { SchemaNode } from './schema/node.ts';
import { parseSchema } from './schema/parse.ts';
import { limitRequirement, OTHER_REQUIREMENTS } from './schema/phrases.ts';
import { OTHER_NAMES, type Shape, Shapes, type Variant } from './schema/shape.ts';
import { type Violation, ViolationFinder } from './schema/violations.ts';
import { Solver } from './solver/solver.ts';
import { KIND, Terms } from './solver/terms.ts';

const BASE_STEPS = 110_000;
const STEPS_PER_CHARACTER = 4;
/** The results of pattern matches are cached, so a validator starts afresh after this much input. */
const MAX_CACHED_CHARACTERS = 2 ** 20;

/** One reason why a schema refuses a value. */
export interface SchemaViolation {
  /** A JSON Pointer into the value. */
  path: string;
  /** Follows the path in a sentence, such as "must be a number". It never quotes the value. */
  message: string;
}

/** A place in a value, in terms of the schema alone. */
export interface SchemaPosition {
  /** Such as `filter.tags[]`. A name that the schema does not declare is `*`, since it is part of the value. */
  parameter: string;
  /** A JSON Pointer into the tool, as the `path` of a change is. */
  schemaPath: string;
}

function requirementOf(violation: Violation): string {
  const { node } = violation;
  if (violation.is === 'extra') return 'is not allowed';
  const keyword = violation.is === 'constraint' ? violation.constraint.keyword : undefined;
  if (keyword === 'required') return 'is required';
  if (keyword === 'pattern') return `must match /${printable(node.pattern ?? '')}/`;
  if (node.values && (!keyword || keyword === 'enum')) return `must be ${listOf(node.values.map(quote), 'or')}`;
  if (violation.is === 'kind') {
    const types = new Set(node.types ?? node.unions.flat().flatMap((branch) => branch.types ?? []));
    const named = Array.from(types, (type) => (type === 'null' ? type : `${/^[aio]/.test(type) ? 'an' : 'a'} ${type}`));
    return node.never ? 'is not allowed' : named.length > 0 ? `must be ${listOf(named, 'or')}` : 'has the wrong type';
  }
  if (!keyword || keyword === 'anyOf') return 'must match one of its alternatives';
  return `must ${limitRequirement(node, keyword) ?? OTHER_REQUIREMENTS[keyword]?.[1] ?? `satisfy ${keyword}`}`;
}

const objectsAt = (shapes: Shape[]): Variant[] =>
  shapes.flatMap(({ variants }) => variants).filter((variant) => variant.canBe(KIND.object | KIND.array));

class CompiledValidator {
  readonly budget = new Budget();
  readonly solver = new Solver(new Terms(this.budget), new Patterns(this.budget));
  readonly shapes: Shapes;
  readonly root: SchemaNode;
  readonly hasDefects: boolean;

  constructor(schema: JsonObject, size: number) {
    this.budget.allow(BASE_STEPS + size);
    const { root, nodes, defects } = parseSchema(schema, '/inputSchema', this.solver.patterns, this.budget);
    this.root = root;
    this.hasDefects = defects.length > 0;
    this.shapes = new Shapes(this.solver, nodes.length);
  }

  get shape(): Shape {
    return this.shapes.of([this.root]);
  }

  accepts(value: Json): boolean {
    const truth = this.solver.holds(this.shapes.compiled.term(this.root), value);
    if (truth === undefined) throw new Undecided('it depends on a remote reference or on a pattern that cannot be run');
    return truth;
  }

  violations(value: Json): (SchemaViolation & SchemaPosition)[] {
    if (this.accepts(value)) return [];
    const found = new ViolationFinder(this.shapes, this.shapes.compiled).violations(this.root, { steps: [], value });
    if (found.length === 0) throw new Undecided('no reason was found');
    return found.map((violation) => {
      const isMissing = violation.is === 'constraint' && violation.constraint.keyword === 'required';
      const steps = isMissing ? [...violation.steps, violation.constraint.name as string] : violation.steps;
      const { parameter, declaration } = this.locate(steps, isMissing);
      const schemaPath = (
        (isMissing && (violation.node.properties.get(String(steps.at(-1))) ?? declaration)) ||
        violation.node
      ).path;
      return { path: steps.reduce<string>(pointerTo, ''), message: requirementOf(violation), parameter, schemaPath };
    });
  }

  private locate(steps: (string | number)[], isLastDeclared: boolean): { parameter: string; declaration?: SchemaNode } {
    let [shapes, parameter] = [[this.shape], ''];
    let declaration: SchemaNode | undefined;
    for (const [index, step] of steps.entries()) {
      const variants = objectsAt(shapes);
      declaration = variants.map(({ properties }) => properties.get(String(step))).find(Boolean);
      const isDeclared = typeof step === 'number' || declaration || (isLastDeclared && index === steps.length - 1);
      parameter = labelBelow(parameter, isDeclared ? step : OTHER_NAMES);
      shapes = [...new Set(variants.map((variant) => variant.at(step)))];
    }
    return { parameter, declaration };
  }
}

/** Collects the names in a value that the old shapes declare and the new ones do not. */
function collectRemoved(value: Json, old: Shape[], now: Shape[], label: string, found: SchemaPosition[]): void {
  if (typeof value !== 'object' || value === null) return;
  const [was, is] = [objectsAt(old), objectsAt(now)];
  if (was.length === 0 || is.length === 0) return;
  for (const [step, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const declarationIn = (variants: Variant[]): SchemaNode | undefined =>
      typeof step === 'string'
        ? variants.find(({ properties }) => properties.has(step))?.properties.get(step)
        : undefined;
    const declaration = declarationIn(was);
    const parameter = (): string => labelBelow(label, declaration || typeof step === 'number' ? step : OTHER_NAMES);
    if (declaration && !declarationIn(is)) found.push({ parameter: parameter(), schemaPath: declaration.path });
    else if (typeof inner === 'object') {
      const below = (variants: Variant[]): Shape[] => [...new Set(variants.map((variant) => variant.at(step)))];
      collectRemoved(inner, below(was), below(is), parameter(), found);
    }
  }
}

/**
 * Holds many values against one schema. The faulty parts of the schema are left out, as lenient servers do. Each method
 * takes the length of the value as JSON, or an estimate, and may do work in proportion to it.
 */
export class Validator {
  private readonly schema: JsonObject;
  private readonly schemaSize: number;
  private compiled: CompiledValidator | undefined;
  private characters = 0;

  constructor(schema: JsonObject) {
    this.schema = schema;
    this.schemaSize = JSON.stringify(schema).length;
  }

  hasDefects(): boolean | 'undecided' {
    return this.run(0, ({ hasDefects }) => hasDefects);
  }

  accepts(value: Json, size: number): boolean | 'undecided' {
    return this.run(size, (compiled) => compiled.accepts(value));
  }

  violations(value: Json, size: number): (SchemaViolation & SchemaPosition)[] | 'undecided' {
    return this.run(size, (compiled) => compiled.violations(value));
  }

  /** The parameters in the value that this schema declares and `next` does not. */
  removedIn(next: Validator, value: Json, size: number): SchemaPosition[] | 'undecided' {
    return this.run(size, (old) =>
      next.run(size, (now) => {
        const found: SchemaPosition[] = [];
        collectRemoved(value, [old.shape], [now.shape], '', found);
        return found;
      }),
    );
  }

  private run<T>(size: number, work: (compiled: CompiledValidator) => T): T | 'undecided' {
    if (this.characters > MAX_CACHED_CHARACTERS + this.schemaSize) [this.compiled, this.characters] = [undefined, 0];
    this.characters += size;
    try {
      this.compiled ??= new CompiledValidator(this.schema, this.schemaSize);
      this.compiled.budget.allow(BASE_STEPS + this.schemaSize + STEPS_PER_CHARACTER * size);
      return work(this.compiled);
    } catch (error) {
      // References can chain deeper than the call stack goes, which is a RangeError.
      if (!(error instanceof Undecided || error instanceof RangeError)) throw error;
      // Work that was cut short leaves the compiled schema in an inconsistent state.
      this.compiled = undefined;
      return 'undecided';
    }
  }
}

/** The first reason why the schema refuses the value, null if it fits, or `undecided` for an unusable or too complex schema. */
export function findViolation(schema: Json | undefined, value: Json): SchemaViolation | null | 'undecided' {
  if (!isObject(schema)) return 'undecided';
  const validator = new Validator(schema);
  const found = validator.hasDefects() ? 'undecided' : validator.violations(value, JSON.stringify(value).length);
  if (found === 'undecided') return found;
  return found[0] ? { path: found[0].path, message: found[0].message } : null;
}
