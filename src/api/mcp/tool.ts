import type { StandardSchemaWithJSON, ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';
import { once } from '../../base/memo.ts';
import type { Caller, Service } from '../../service/context.ts';
import { toJsonSchema } from '../json-schema.ts';
import { agentFields } from './for-agent.ts';

interface McpToolDefinition<Input, Output extends z.ZodObject> {
  name: string;
  title: string;
  description: string;
  /** Whether it contacts the endpoint, and so uses up quota. */
  probes: boolean;
  input: z.ZodType<Input>;
  output: Output;
  run(service: Service, caller: Caller, input: Input): Promise<z.output<Output> & { truncated?: boolean }>;
}

export interface McpTool {
  name: string;
  config: {
    title: string;
    description: string;
    inputSchema: StandardSchemaWithJSON;
    outputSchema: StandardSchemaWithJSON;
    annotations: ToolAnnotations;
  };
  run(service: Service, caller: Caller, input: unknown): Promise<object>;
}

/** The SDK builds a server for each request, and would convert every schema again for each. */
function withCachedJsonSchema(schema: z.ZodType): StandardSchemaWithJSON {
  const convert = once(() => toJsonSchema(schema));
  const { version, vendor, validate } = schema['~standard'];
  return { '~standard': { version, vendor, validate, jsonSchema: { input: convert, output: convert } } };
}

export function mcpTool<Input, Output extends z.ZodObject>(definition: McpToolDefinition<Input, Output>): McpTool {
  const { name, title, description, probes, input, output, run } = definition;
  return {
    name,
    config: {
      title,
      description,
      inputSchema: withCachedJsonSchema(input),
      outputSchema: withCachedJsonSchema(output.extend(agentFields)),
      // A probe changes nothing at its target, but it spends quota and moves the snapshot that drift is measured from.
      annotations: {
        title,
        readOnlyHint: !probes,
        destructiveHint: false,
        idempotentHint: !probes,
        openWorldHint: probes,
      },
    },
    run: run as McpTool['run'],
  };
}
