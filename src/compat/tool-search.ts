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

/** For each test, the indexes of the tools that have the problem. */
export type FailingTools = ReadonlyMap<ToolTest, readonly number[]>;

/**
 * Runs all tests on one tool before the next. A separate pass for each test would read a large list from memory many
 * times.
 */
export function* searchToolsSteps(tools: readonly Tool[], tests: readonly ToolTest[]): Steps<FailingTools> {
  const found = tests.map((test): [ToolTest, number[]] => [test, []]);
  for (const [index, tool] of tools.entries()) {
    const { inputSchema = null } = tool;
    const input = { parts: once(() => subschemas(inputSchema)), json: once(() => JSON.stringify(inputSchema)) };
    for (const [test, indexes] of found) if (test(tool, input)) indexes.push(index);
    yield;
  }
  return new Map(found);
}
