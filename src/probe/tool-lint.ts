import { isObject, type Json, type JsonObject } from '../base/json.ts';
import type { Steps } from '../base/steps.ts';
import type { Tool } from '../drift/tool-list.ts';
import { type FindingId, finding, formatNames } from './findings/catalogue.ts';
import { hasValidExecution, isValidTool } from './message-validators.ts';
import type { Finding } from './result.ts';
import { isStringList } from './validators.ts';
import type { Era } from './vocabulary.ts';

const TOOL_NAME = /^[\w.-]{1,128}$/;
export const PROPERTY_NAME = /^[\w.-]{1,64}$/;
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const SCHEMA_SLOTS = [
  'items',
  'prefixItems',
  'additionalProperties',
  'anyOf',
  'oneOf',
  'allOf',
  'not',
  'if',
  'then',
  'else',
];

/**
 * `nested-schema-invalid` breaks one tool, not the whole list. `execution-invalid` is about a field that 2026-07-28
 * dropped.
 */
type Fault = FindingId | 'nested-schema-invalid' | 'execution-invalid';
/** The names of the tools that have each fault. */
export type ToolFaults = ReadonlyMap<Fault, ReadonlySet<string>>;
/** The part of a list's analysis that does not depend on the protocol era. */
export interface ToolAnalysis {
  tools: Tool[];
  hash: string;
  faults: ToolFaults;
}

type Report = (fault: Fault) => void;

const isNameList = (value: Json | undefined): boolean => value === undefined || isStringList(value);

function resolves(root: JsonObject, pointer: string): boolean {
  let node: unknown = root;
  for (const token of pointer.split('/').slice(1)) {
    const key = new URLSearchParams(`k=${token.replace(/[+&]/g, encodeURIComponent)}`).get('k') ?? '';
    const name = key.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof node !== 'object' || node === null || !Object.hasOwn(node, name)) return false;
    node = (node as JsonObject)[name];
  }
  return true;
}

function lintSubschema(schema: Json, base: JsonObject, report: Report): void {
  if (!isObject(schema)) {
    if (typeof schema !== 'boolean') report('nested-schema-invalid');
    return;
  }
  const root = typeof schema.$id === 'string' && !schema.$id.startsWith('#') ? schema : base;
  if (typeof schema.$ref === 'string' && schema.$ref.startsWith('#/') && !resolves(root, schema.$ref))
    report('ref-unresolved');
  if (!isNameList(schema.required)) report('nested-schema-invalid');
  for (const keyword of SCHEMA_MAPS) {
    const map = schema[keyword];
    if (isObject(map)) for (const name in map) lintSubschema(map[name] as Json, root, report);
    else if (map !== undefined) report('nested-schema-invalid');
  }
  for (const keyword of SCHEMA_SLOTS) {
    const slot = schema[keyword];
    if (Array.isArray(slot)) for (const item of slot) lintSubschema(item, root, report);
    else if (slot !== undefined) lintSubschema(slot, root, report);
  }
}

function lintSchema(schema: JsonObject, report: Report): void {
  const { properties = {} } = schema;
  if (!isObject(properties) || !isNameList(schema.required)) {
    report('schema-invalid');
    return;
  }
  for (const property of Object.values(properties)) {
    if (typeof property === 'boolean') report('boolean-property-schema');
    else if (typeof property !== 'object' || property === null) report('schema-invalid');
  }
  lintSubschema(schema, schema, report);
}

function lintTool(tool: Tool, report: Report): void {
  const { inputSchema, outputSchema } = tool;
  if (!TOOL_NAME.test(tool.name)) report('tool-name');
  if (!isValidTool(tool)) report('tool-field-invalid');
  else if (!hasValidExecution(tool)) report('execution-invalid');
  if (!isObject(inputSchema) || inputSchema.type !== 'object') report('schema-root-not-object');
  if (isObject(inputSchema)) {
    lintSchema(inputSchema, report);
    const { properties } = inputSchema;
    if (isObject(properties) && !Object.keys(properties).every((name) => PROPERTY_NAME.test(name)))
      report('property-name');
  }
  if (isObject(outputSchema)) {
    lintSchema(outputSchema, report);
    if (outputSchema.type !== 'object') report('output-schema-not-object');
    if (typeof outputSchema.$schema === 'string' && outputSchema.$schema.includes('draft-07'))
      report('output-schema-draft-07');
  }
}

export function* lintToolsSteps(tools: readonly Tool[]): Steps<ToolFaults> {
  const toolsByFault = new Map<Fault, Set<string>>();
  const seen = new Set<string>();
  for (const tool of tools) {
    const report: Report = (fault) =>
      toolsByFault.set(fault, (toolsByFault.get(fault) ?? new Set<string>()).add(tool.name));
    if (seen.has(tool.name)) report('duplicate-tool-name');
    seen.add(tool.name);
    lintTool(tool, report);
    yield;
  }
  if (toolsByFault.has('schema-invalid')) toolsByFault.delete('nested-schema-invalid');
  if (toolsByFault.has('tool-field-invalid')) toolsByFault.delete('execution-invalid');
  return toolsByFault;
}

/** One finding for each kind of fault that counts in this era, naming the first tools that have it. */
export function toolFindings(faults: ToolFaults, era: Era): Finding[] {
  return [...faults].flatMap(([fault, names]) => {
    if (era === 'stateless' && (fault === 'execution-invalid' || fault === 'output-schema-not-object')) return [];
    const where = `See ${formatNames([...names])}.`;
    if (fault === 'nested-schema-invalid') return { ...finding('schema-invalid', where), severity: 'warning' };
    return finding(fault === 'execution-invalid' ? 'tool-field-invalid' : fault, where);
  });
}
