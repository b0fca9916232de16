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

/** For each test, the places in a list of the tools that are at fault. */
export type Culprits = ReadonlyMap<ToolTest, readonly number[]>;

/** Puts each tool to every test in turn: a pass for each test would fetch a large list from memory again and again. */
export function* searchToolsSteps(tools: readonly Tool[], tests: readonly ToolTest[]): Steps<Culprits> {
  const found = tests.map((test): [ToolTest, number[]] => [test, []]);
  for (const [place, tool] of tools.entries()) {
    const { inputSchema = null } = tool;
    const input = { parts: once(() => subschemas(inputSchema)), json: once(() => JSON.stringify(inputSchema)) };
    for (const [test, places] of found) if (test(tool, input)) places.push(place);
    yield;
  }
  return new Map(found);
}
