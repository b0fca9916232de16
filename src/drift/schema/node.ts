import type { Json, JsonObject } from '../../base/json.ts';
import type { Limit, TypeName } from './keywords.ts';

/** One subschema, with its references resolved and its keywords translated to those of JSON Schema 2020-12. */
export class SchemaNode {
  readonly id: number;
  /** JSON Pointer into the tool. */
  readonly path: string;
  readonly written: Json;
  /** The node that holds this one, or those that refer to it. */
  readonly parents: SchemaNode[];
  /** Whether there is a reference in or below it. */
  hasReference = false;
  /** The keywords that do not decide what is valid. */
  readonly notes: JsonObject = {};

  /** Whether it has no keywords but those from here to `pattern`. */
  isPlain = true;
  /** The schema `false`. */
  never = false;
  types: TypeName[] | undefined;
  /** From `enum` and `const`. */
  values: Json[] | undefined;
  limits: Partial<Record<Limit, number>> = {};
  pattern: string | undefined;

  prefixItems: readonly SchemaNode[] = EMPTY;
  items: SchemaNode | undefined;
  unevaluatedItems: SchemaNode | undefined;
  contains: { node: SchemaNode; min: number; max: number | undefined } | undefined;
  uniqueItems = false;

  properties: ReadonlyMap<string, SchemaNode> = NONE;
  patternProperties: ReadonlyMap<string, SchemaNode> = NONE;
  additionalProperties: SchemaNode | undefined;
  unevaluatedProperties: SchemaNode | undefined;
  propertyNames: SchemaNode | undefined;
  required: ReadonlySet<string> = NO_NAMES;
  dependentRequired: readonly [string, string[]][] = EMPTY;
  dependentSchemas: readonly [string, SchemaNode][] = EMPTY;

  /** The target of `$ref`, which is also the first of `allOf`. */
  ref: SchemaNode | undefined;
  /** A reference to something that is not in the document. */
  unresolved: string | undefined;
  allOf: readonly SchemaNode[] = EMPTY;
  anyOf: readonly SchemaNode[] = EMPTY;
  oneOf: readonly SchemaNode[] = EMPTY;
  not: SchemaNode | undefined;
  if: SchemaNode | undefined;
  ifTrue: SchemaNode | undefined;
  ifFalse: SchemaNode | undefined;

  constructor(id: number, path: string, written: Json, parents: SchemaNode[]) {
    this.parents = parents;
    this.id = id;
    this.written = written;
    this.path = path;
  }

  /** The unions whose branches are different forms of the value. */
  get unions(): readonly (readonly SchemaNode[])[] {
    if (this.anyOf.length + this.oneOf.length === 0) return EMPTY;
    return [this.anyOf, this.oneOf].filter((branches) => !branches.every(onlyRequires));
  }

  /**
   * The subschemas that apply to the same value under some condition. That includes the branches of a union that only
   * says which members are required.
   */
  get consequences(): readonly SchemaNode[] {
    if (!this.if && this.dependentSchemas.length + this.anyOf.length + this.oneOf.length === 0) return EMPTY;
    const requirements = [this.anyOf, this.oneOf].filter((branches) => branches.every(onlyRequires));
    const dependent = this.dependentSchemas.map(([, node]) => node);
    return [this.ifTrue, this.ifFalse].filter((node) => !!node).concat(dependent, ...requirements);
  }

  /** The subschemas that may apply to the same value, other than as a test. */
  get inPlace(): readonly SchemaNode[] {
    return this.allOf.concat(...this.unions, this.consequences);
  }

  /** What governs the members that `properties` and `patternProperties` leave out. */
  get otherProperties(): SchemaNode | undefined {
    return this.additionalProperties ?? this.unevaluatedProperties;
  }
}

const EMPTY: readonly never[] = [];
const NO_NAMES: ReadonlySet<string> = new Set();
const NONE: ReadonlyMap<string, SchemaNode> = new Map();

function onlyRequires(node: SchemaNode): boolean {
  const { required, types, properties, allOf, anyOf, oneOf } = node;
  return required.size > 0 && !types && properties.size + allOf.length + anyOf.length + oneOf.length === 0;
}
