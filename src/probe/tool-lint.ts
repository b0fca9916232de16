import { isObject } from '../base/json.ts';
import { getOrCreate } from '../base/memo.ts';
import type { Steps } from '../base/steps.ts';
import type { Tool } from '../drift/tool-list.ts';
import { finding, label } from './findings/catalogue.ts';
import { hasValidExecution, isValidTool } from './message-validators.ts';
import type { Finding } from './result.ts';
import { lintSchema, type SchemaFault, type SchemaPlace } from './schema-lint.ts';
import type { Era } from './vocabulary.ts';

const TOOL_NAME = /^[\w.-]{1,128}$/;
export const PROPERTY_NAME = /^[\w.-]{1,64}$/;
const MAX_PLACES_SHOWN = 3;

/** `execution-invalid` is about a field that 2026-07-28 dropped. */
type Fault = SchemaFault | 'execution-invalid';
type Place = SchemaPlace & { tool: string };
/** For each fault, the first places that have it, and how many do. */
export type ToolFaults = ReadonlyMap<Fault, { first: Place[]; count: number }>;
/** The part of a list's analysis that does not depend on the protocol era. */
export interface ToolAnalysis {
  tools: Tool[];
  hash: string;
  faults: ToolFaults;
}

type Report = (fault: Fault, place?: SchemaPlace) => void;

function lintTool(tool: Tool, report: Report): void {
  const { inputSchema, outputSchema } = tool;
  if (!TOOL_NAME.test(tool.name)) report('tool-name');
  if (!isValidTool(tool)) report('tool-field-invalid');
  else if (!hasValidExecution(tool)) report('execution-invalid');
  if (!isObject(inputSchema) || inputSchema.type !== 'object') report('schema-root-not-object');
  if (isObject(inputSchema)) {
    lintSchema(inputSchema, 'input', report);
    for (const name of isObject(inputSchema.properties) ? Object.keys(inputSchema.properties) : []) {
      if (!PROPERTY_NAME.test(name)) report('property-name', { side: 'input', path: name });
    }
  }
  if (isObject(outputSchema)) {
    lintSchema(outputSchema, 'output', report);
    if (outputSchema.type !== 'object') report('output-schema-not-object');
    if (typeof outputSchema.$schema === 'string' && outputSchema.$schema.includes('draft-07'))
      report('output-schema-draft-07');
  }
}

export function* lintToolsSteps(tools: readonly Tool[]): Steps<ToolFaults> {
  const faults = new Map<Fault, { first: Place[]; count: number }>();
  const timesSeen = new Map<string, number>();
  for (const tool of tools) {
    const report: Report = (fault, place) => {
      const found = getOrCreate(faults, fault, () => ({ first: [], count: 0 }));
      if (found.count++ < MAX_PLACES_SHOWN) found.first.push({ ...place, tool: tool.name });
    };
    const times = timesSeen.get(tool.name) ?? 0;
    if (times === 1) report('duplicate-tool-name');
    timesSeen.set(tool.name, times + 1);
    lintTool(tool, report);
    yield;
  }
  if (faults.has('schema-invalid')) faults.delete('nested-schema-invalid');
  if (faults.has('tool-field-invalid')) faults.delete('execution-invalid');
  return faults;
}

function describePlace({ tool, side, path, keyword }: Place): string {
  const member = path ? `${side === 'input' ? 'parameter' : 'result field'} "${label(path, 100)}"` : `${side}Schema`;
  return `"${label(tool, 64)}"${side ? ` (${member}${keyword ? ` has ${label(keyword, 100)}` : ''})` : ''}`;
}

/** One finding for each kind of fault that counts in this era. It names the first tools and parameters that have it. */
export function toolFindings(faults: ToolFaults, era: Era): Finding[] {
  return [...faults].flatMap(([fault, { first, count }]) => {
    if (era === 'stateless' && (fault === 'execution-invalid' || fault === 'output-schema-not-object')) return [];
    const more = count > first.length ? ` and ${count - first.length} more` : '';
    const id = fault === 'nested-schema-invalid' ? 'schema-invalid' : fault;
    const found = finding(
      id === 'execution-invalid' ? 'tool-field-invalid' : id,
      `See ${first.map(describePlace).join(', ')}${more}.`,
    );
    const fixes = new Set(first.map(({ fix }) => fix ?? found.fix));
    return {
      ...found,
      fix: [...fixes].join(' '),
      severity: fault === 'nested-schema-invalid' ? 'warning' : found.severity,
    };
  });
}
