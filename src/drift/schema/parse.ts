import { isObject, type Json, type JsonObject, jsonEqual, member, pointerTo, setMember } from '../../base/json.ts';
import { getOrCreate } from '../../base/memo.ts';
import { quote } from '../../base/quote.ts';
import { type Budget, Undecided } from '../logic/budget.ts';
import type { Patterns } from '../pattern/patterns.ts';
import {
  BOUNDS,
  COUNTS,
  FORMS,
  isSchema,
  keywordsUnknownTo,
  REFERENCES,
  STRUCTURAL,
  type TypeName,
} from './keywords.ts';
import { SchemaNode } from './node.ts';
import { childSite, References, type Site } from './references.ts';

/** A reason for which validators refuse to load a schema. */
export interface Defect {
  path: string;
  problem: string;
}

interface ParsedSchema {
  root: SchemaNode;
  nodes: SchemaNode[];
  /** The faulty parts are left out of the nodes. */
  defects: Defect[];
}

/** Parses the part of a schema that its root can reach. Unused definitions are ignored. */
export function parseSchema(schema: JsonObject, path: string, patterns: Patterns, budget: Budget): ParsedSchema {
  return new Parser(schema, path, patterns, budget).parse();
}

const LIMITS = [...BOUNDS, ...COUNTS, 'multipleOf'] as const;
const PLAIN = new Set(['type', 'nullable', 'enum', 'const', 'pattern', ...LIMITS]);
const EXCLUSIVE_FLAGS = [
  ['minimum', 'exclusiveMinimum'],
  ['maximum', 'exclusiveMaximum'],
] as const;

class Parser {
  private readonly patterns: Patterns;
  private readonly budget: Budget;
  private readonly references: References;
  private readonly unknownKeywords: Set<string>;
  private readonly nodes: SchemaNode[] = [];
  /** For each node, the URI that its references are relative to. */
  private readonly bases: string[] = [];
  private readonly targets = new Map<Json, SchemaNode>();
  private readonly defects: Defect[] = [];

  constructor(schema: JsonObject, path: string, patterns: Patterns, budget: Budget) {
    this.patterns = patterns;
    this.budget = budget;
    this.references = new References(schema, path, budget);
    this.unknownKeywords = keywordsUnknownTo(schema.$schema);
  }

  parse(): ParsedSchema {
    const root = this.target(this.references.root);
    // Reading a node adds its children to the list.
    for (const node of this.nodes)
      this.read(node, { value: node.written, path: node.path, base: this.bases[node.id] as string });
    assertNoLoop(this.targets.values());
    return { root, nodes: this.nodes, defects: this.defects };
  }

  private create(site: Site, parents: SchemaNode[]): SchemaNode {
    const node = new SchemaNode(this.nodes.length, site.path, site.value, parents);
    this.nodes.push(node);
    this.bases.push(site.base);
    return node;
  }

  private target(site: Site): SchemaNode {
    return getOrCreate(this.targets, site.value, () => this.create(site, []));
  }

  private child(parent: SchemaNode, site: Site): SchemaNode {
    return this.create(site, [parent]);
  }

  private read(node: SchemaNode, site: Site): void {
    this.budget.spend(3);
    if (!isSchema(site.value)) this.defects.push({ path: site.path, problem: `${quote(site.value)} is not a schema` });
    node.never = site.value === false;
    if (!isObject(site.value)) return;
    if (site.value.nullable === true && site.value.type === undefined) {
      // OpenAPI ties `nullable` to `type`, but generators also put it beside a reference or a union.
      const { nullable: _nullable, ...rest } = site.value;
      node.isPlain = false;
      node.anyOf = [rest, { type: 'null' }].map((value) => this.child(node, { ...site, value }));
      return;
    }
    const keywords = this.validKeywords(node, site.value);
    readValues(node, keywords);
    const pattern = keywords.pattern as string | undefined;
    if (pattern !== undefined && this.isPattern(pattern, node)) node.pattern = pattern;
    if (!node.isPlain) this.readStructure(node, site, keywords);
  }

  private readStructure(node: SchemaNode, site: Site, keywords: JsonObject): void {
    const one = (keyword: string): SchemaNode | undefined =>
      keywords[keyword] === undefined ? undefined : this.child(node, childSite(site, keyword));
    const many = (keyword: string): [string, SchemaNode][] => {
      const holder = keywords[keyword] as JsonObject;
      const parent = { value: holder, path: pointerTo(site.path, keyword), base: site.base };
      const steps = Object.keys(holder).filter((key) => keyword !== 'dependencies' || isSchema(holder[key]));
      return steps.map((step) => [step, this.child(node, childSite(parent, step))]);
    };
    const list = (keyword: string): SchemaNode[] => many(keyword).map(([, child]) => child);

    const isOldTuple = Array.isArray(keywords.items);
    if (isOldTuple || keywords.prefixItems) node.prefixItems = list(isOldTuple ? 'items' : 'prefixItems');
    node.items = one(isOldTuple ? 'additionalItems' : 'items');
    node.unevaluatedItems = one('unevaluatedItems');
    const contains = one('contains');
    const { minContains: min = 1, maxContains: max } = keywords as Record<string, number>;
    if (contains) node.contains = { node: contains, min, max };
    node.uniqueItems = keywords.uniqueItems === true;

    if (keywords.properties) node.properties = new Map(many('properties'));
    if (keywords.patternProperties) {
      node.patternProperties = new Map(many('patternProperties').filter(([source]) => this.isPattern(source, node)));
    }
    node.additionalProperties = one('additionalProperties');
    node.unevaluatedProperties = one('unevaluatedProperties');
    node.propertyNames = one('propertyNames');
    if (keywords.required) node.required = new Set(keywords.required as string[]);
    if (keywords.dependentRequired || keywords.dependentSchemas || keywords.dependencies) {
      node.dependentSchemas = ['dependentSchemas', 'dependencies'].filter((keyword) => keywords[keyword]).flatMap(many);
      node.dependentRequired = [keywords.dependentRequired, keywords.dependencies]
        .flatMap((map) => Object.entries(map ?? {}))
        .filter((entry): entry is [string, string[]] => Array.isArray(entry[1]));
    }

    for (const keyword of REFERENCES) if (keywords[keyword] !== undefined) this.link(node, site, keyword);
    if (keywords.allOf) node.allOf = node.allOf.concat(list('allOf'));
    if (keywords.anyOf) node.anyOf = list('anyOf');
    if (keywords.oneOf) node.oneOf = list('oneOf');
    node.not = one('not');
    node.if = one('if');
    node.ifTrue = node.if && one('then');
    node.ifFalse = node.if && one('else');
  }

  /** The well-formed keywords that decide what is valid. The others become notes or defects. */
  private validKeywords(node: SchemaNode, schema: JsonObject): JsonObject {
    const keywords: JsonObject = {};
    for (const keyword of Object.keys(schema)) {
      const value = schema[keyword] as Json;
      const form = this.unknownKeywords.has(keyword) ? undefined : FORMS.get(keyword);
      if (form?.test(value)) {
        keywords[keyword] = value;
        node.isPlain &&= PLAIN.has(keyword);
      } else if (form) {
        this.defects.push({ path: node.path, problem: `${keyword} must be ${form.expected}, not ${quote(value)}` });
      } else if (!STRUCTURAL.has(keyword)) setMember(node.notes, keyword, value);
    }
    return keywords;
  }

  private isPattern(source: string, node: SchemaNode): boolean {
    const valid = this.patterns.isValid(source);
    if (!valid) this.defects.push({ path: node.path, problem: `${quote(source)} is not a regular expression` });
    return valid;
  }

  private link(node: SchemaNode, site: Site, keyword: string): void {
    for (let outer: SchemaNode | undefined = node; outer && !outer.hasReference; outer = outer.parents[0]) {
      outer.hasReference = true;
    }
    const reference = member(site.value, keyword) as string;
    const target = this.references.resolve(keyword, reference, site);
    if (target === 'missing') this.defects.push({ path: node.path, problem: `${quote(reference)} points at nothing` });
    if (typeof target === 'string') {
      node.unresolved = reference;
      return;
    }
    node.ref = this.target(target);
    node.ref.parents.push(node);
    node.allOf = [...node.allOf, node.ref];
  }
}

/** Reads the type, the list of values and the limits. */
function readValues(node: SchemaNode, keywords: JsonObject): void {
  if (keywords.type) node.types = (keywords.nullable ? ['null'] : []).concat(keywords.type as string) as TypeName[];
  node.values = keywords.enum as Json[] | undefined;
  const only = keywords.const;
  if (only !== undefined) node.values = (node.values ?? [only]).filter((value) => jsonEqual(value, only));

  for (const keyword of Object.keys(keywords) as (typeof LIMITS)[number][]) {
    if (typeof keywords[keyword] === 'number' && LIMITS.includes(keyword)) node.limits[keyword] = keywords[keyword];
  }
  for (const [bound, exclusive] of EXCLUSIVE_FLAGS) {
    if (keywords[exclusive] !== true || node.limits[bound] === undefined) continue;
    node.limits[exclusive] = node.limits[bound];
    delete node.limits[bound];
  }
}

/** A schema that leads back to itself without going into a member or an item has no meaning. */
function assertNoLoop(targets: Iterable<SchemaNode>): void {
  const finished = new Map<SchemaNode, boolean>();
  const visit = (node: SchemaNode | undefined): void => {
    if (!node || node.isPlain || finished.get(node)) return;
    if (finished.has(node)) throw new Undecided('its references go round in a circle');
    finished.set(node, false);
    for (const next of [...node.inPlace, node.not, node.if]) visit(next);
    finished.set(node, true);
  };
  for (const target of targets) visit(target);
}
