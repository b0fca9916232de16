import { once } from '../base/memo.ts';
import type { Steps } from '../base/steps.ts';
import type { Tool } from '../drift/tool-list.ts';
import { type Subschema, subschemas } from './schema/subschemas.ts';

/** What several tests ask of a tool's `inputSchema`. Each is worked out once. */
export interface Input {
  parts(): readonly Subschema[];
  json(): string;
}

export type ToolTest = (tool: Tool, input: Input) => boolean;

/** For each test, the tools that have the problem. */
export type FailingTools = ReadonlyMap<ToolTest, ReadonlySet<Tool>>;

/**
 * Runs all tests on one tool before the next. A separate pass for each test would read a large list from memory many
 * times.
 */
export function* searchToolsSteps(tools: Iterable<Tool>, tests: readonly ToolTest[]): Steps<FailingTools> {
  const found = tests.map((test): [ToolTest, Set<Tool>] => [test, new Set()]);
  for (const tool of tools) {
    const { inputSchema = null } = tool;
    const input = { parts: once(() => subschemas(inputSchema)), json: once(() => JSON.stringify(inputSchema)) };
    for (const [test, failing] of found) if (test(tool, input)) failing.add(tool);
    yield;
  }
  return new Map(found);
}
