import { type Budget, Undecided } from '../budget.ts';
import { isObject, type Json, type JsonObject, jsonEqual, member, pointerTo, setMember } from '../json.ts';
import { remember } from '../memo.ts';
import type { Patterns } from '../pattern/patterns.ts';
import { quote } from '../quote.ts';
import { BOUNDS, COUNTS, FORMS, isSchema, keywordsUnknownTo, PLUMBING, REFERENCES, type TypeName } from './keywords.ts';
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

/** Reads the part of a schema that its root can reach: an unused definition counts for nothing. */
export function parseSchema(schema: JsonObject, path: string, patterns: Patterns, budget: Budget): ParsedSchema {
  return new Parser(schema, path, patterns, budget).parse();
}

const LIMITS = [...BOUNDS, ...COUNTS, 'multipleOf'] as const;

class Parser {
  private readonly patterns: Patterns;
  private readonly budget: Budget;
  private readonly references: References;
  private readonly unknownKeywords: Set<string>;
  private readonly nodes: [SchemaNode, Site][] = [];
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
    for (const [node, site] of this.nodes) this.read(node, site);
    assertNoLoop(this.targets.values());
    return { root, nodes: this.nodes.map(([node]) => node), defects: this.defects };
  }

  private create(site: Site): SchemaNode {
    const node = new SchemaNode(this.nodes.length, site.path, site.value);
    this.nodes.push([node, site]);
    return node;
  }

  private target(site: Site): SchemaNode {
    return remember(this.targets, site.value, () => this.create(site));
  }

  private child(parent: SchemaNode, site: Site): SchemaNode {
    const node = this.create(site);
    node.parents.push(parent);
    return node;
  }

  private read(node: SchemaNode, site: Site): void {
    this.budget.spend(3);
    if (!isSchema(site.value)) this.defects.push({ path: site.path, problem: `${quote(site.value)} is not a schema` });
    node.never = site.value === false;
    if (!isObject(site.value)) return;
    if (site.value.nullable === true && site.value.type === undefined) {
      // OpenAPI ties `nullable` to `type`, but generators also put it beside a reference or a union.
      const { nullable: _nullable, ...rest } = site.value;
      node.anyOf = [rest, { type: 'null' }].map((value) => this.child(node, { ...site, value }));
      return;
    }
    const keywords = this.soundKeywords(node, site.value);
    const one = (keyword: string): SchemaNode | undefined =>
      isSchema(keywords[keyword]) ? this.child(node, childSite(site, keyword)) : undefined;
    const many = (keyword: string): [string, SchemaNode][] => {
      const holder = keywords[keyword];
      if (typeof holder !== 'object' || holder === null) return [];
      const parent = { value: holder, path: pointerTo(site.path, keyword), base: site.base };
      const steps = Object.keys(holder).filter((key) => keyword !== 'dependencies' || isSchema(member(holder, key)));
      return steps.map((step) => [step, this.child(node, childSite(parent, step))]);
    };
    const list = (keyword: string): SchemaNode[] => many(keyword).map(([, child]) => child);

    readValues(node, keywords);
    const pattern = keywords.pattern as string | undefined;
    if (pattern !== undefined && this.isPattern(pattern, node)) node.pattern = pattern;

    const isOldTuple = Array.isArray(keywords.items);
    node.prefixItems = list(isOldTuple ? 'items' : 'prefixItems');
    node.items = one(isOldTuple ? 'additionalItems' : 'items');
    node.unevaluatedItems = one('unevaluatedItems');
    const contains = one('contains');
    const { minContains: least = 1, maxContains: most } = keywords as Record<string, number>;
    if (contains) node.contains = { node: contains, least, most };

    if (keywords.properties) node.properties = new Map(many('properties'));
    if (keywords.patternProperties) {
      node.patternProperties = new Map(many('patternProperties').filter(([source]) => this.isPattern(source, node)));
    }
    node.additionalProperties = one('additionalProperties');
    node.unevaluatedProperties = one('unevaluatedProperties');
    node.propertyNames = one('propertyNames');
    node.dependentSchemas = [...many('dependentSchemas'), ...many('dependencies')];

    for (const keyword of REFERENCES) if (keywords[keyword] !== undefined) this.link(node, site, keyword);
    node.allOf = node.allOf.concat(list('allOf'));
    node.anyOf = list('anyOf');
    node.oneOf = list('oneOf');
    node.not = one('not');
    node.if = one('if');
    node.ifTrue = node.if && one('then');
    node.ifFalse = node.if && one('else');
  }

  /** The well-formed keywords that decide what is valid. The others become notes or defects. */
  private soundKeywords(node: SchemaNode, schema: JsonObject): JsonObject {
    const keywords: JsonObject = {};
    for (const [keyword, value] of Object.entries(schema)) {
      const form = this.unknownKeywords.has(keyword) ? undefined : FORMS.get(keyword);
      if (form?.test(value)) keywords[keyword] = value;
      else if (form) {
        this.defects.push({ path: node.path, problem: `${keyword} must be ${form.expected}, not ${quote(value)}` });
      } else if (!PLUMBING.has(keyword)) setMember(node.notes, keyword, value);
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
    node.allOf.push(node.ref);
  }
}

/** Reads the keywords that hold no schema. */
function readValues(node: SchemaNode, keywords: JsonObject): void {
  if (keywords.type) node.types = (keywords.nullable ? ['null'] : []).concat(keywords.type as string) as TypeName[];
  node.values = keywords.enum as Json[] | undefined;
  const only = keywords.const;
  if (only !== undefined) node.values = (node.values ?? [only]).filter((value) => jsonEqual(value, only));

  for (const keyword of Object.keys(keywords) as (typeof LIMITS)[number][]) {
    if (typeof keywords[keyword] === 'number' && LIMITS.includes(keyword)) node.limits[keyword] = keywords[keyword];
  }
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (keywords[exclusive] !== true || node.limits[bound] === undefined) continue;
    node.limits[exclusive] = node.limits[bound];
    delete node.limits[bound];
  }

  node.uniqueItems = keywords.uniqueItems === true;
  if (keywords.required) node.required = new Set(keywords.required as string[]);
  if (!keywords.dependentRequired && !keywords.dependencies) return;
  node.dependentRequired = [keywords.dependentRequired, keywords.dependencies]
    .flatMap((map) => Object.entries(map ?? {}))
    .filter((entry): entry is [string, string[]] => Array.isArray(entry[1]));
}

/** A schema that leads back to itself without going into a member or an item has no meaning. */
function assertNoLoop(targets: Iterable<SchemaNode>): void {
  const finished = new Map<SchemaNode, boolean>();
  const visit = (node: SchemaNode | undefined): void => {
    if (!node || finished.get(node)) return;
    if (finished.has(node)) throw new Undecided('its references go round in a circle');
    finished.set(node, false);
    for (const next of [...node.inPlace, node.not, node.if]) visit(next);
    finished.set(node, true);
  };
  for (const target of targets) visit(target);
}
