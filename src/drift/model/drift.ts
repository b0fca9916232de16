import * as z from 'zod';
import { SEVERITIES } from './severity.ts';

const severitySchema = z.enum(SEVERITIES);

const wordDiffSchema = z.array(z.object({ kind: z.enum(['same', 'added', 'removed']), text: z.string() }));

const changeSchema = z.object({
  rule: z.string(),
  severity: severitySchema,
  path: z.string().describe('JSON Pointer into the tool, prompt, resource or template'),
  message: z.string(),
  witness: z.unknown().optional().describe('Arguments that the old schema accepts and the new one refuses'),
  outputWitness: z.unknown().optional().describe('A result that the new schema allows and the old one did not'),
  wordDiff: wordDiffSchema.optional().describe('For a change of wording'),
  unused: z.boolean().optional().describe('True for a break that no recorded call meets'),
});

const callCountsSchema = z.object({ calls: z.number(), broken: z.number() });

const callExampleSchema = z.object({ file: z.string(), line: z.number(), parameter: z.string().nullable() });

const toolUsageSchema = callCountsSchema.extend({
  name: z.string(),
  unchecked: z.number().describe('Calls whose arguments were not recorded, or could not be validated'),
  examples: z.array(callExampleSchema).describe('Where the first broken calls are'),
});

const toolDriftSchema = z.object({
  name: z.string(),
  fields: z.array(z.string()),
  severity: severitySchema,
  changes: z.array(changeSchema),
  usage: callCountsSchema.optional(),
});

const listDriftSchema = z.object({
  added: z.array(z.string()),
  removed: z.array(z.string()),
  modified: z.array(toolDriftSchema),
  flagged: z.array(toolDriftSchema).optional().describe('Added ones that a person should look at, if there are any'),
});

const clientChangeSchema = z.object({
  id: z.string(),
  name: z.string(),
  before: z.string().describe('Its verdict before the change'),
  after: z.string(),
  reasons: z.array(z.looseObject({ rule: z.string(), message: z.string() })).describe('The reasons that are new'),
});

const textChangeSchema = z.object({
  kind: z.enum(['tool', 'prompt', 'resource', 'resourceTemplate', 'instructions']),
  name: z.string(),
  path: z.string(),
  wordDiff: wordDiffSchema,
});

export const driftSchema = z.object({
  changed: z.boolean(),
  severity: severitySchema.nullable(),
  added: z.array(z.string()),
  removed: z.array(z.string()),
  renamed: z.array(z.object({ from: z.string(), to: z.string() })),
  modified: z.array(toolDriftSchema),
  flagged: z.array(toolDriftSchema).describe('Added tools that a person should look at, and why'),
  prompts: listDriftSchema,
  resources: listDriftSchema.describe('By URI'),
  resourceTemplates: listDriftSchema.describe('By URI template'),
  server: z.array(changeSchema).describe('Changes to the instructions and capabilities'),
  clients: z.array(clientChangeSchema).describe('Clients that worked, and now fail or lose tools'),
  textChanges: z.array(textChangeSchema).describe('Text that reaches the model and whose words changed'),
  usage: callCountsSchema
    .extend({ tools: z.array(toolUsageSchema).describe('Each removed or changed tool') })
    .optional()
    .describe('Only when the drift was held against recorded calls'),
});

export type WordDiff = z.infer<typeof wordDiffSchema>;
export type Change = z.infer<typeof changeSchema>;
export type CallExample = z.infer<typeof callExampleSchema>;
export type ToolUsage = z.infer<typeof toolUsageSchema>;
export type ToolDrift = z.infer<typeof toolDriftSchema>;
export type ListDrift = z.infer<typeof listDriftSchema>;
export type ClientChange = z.infer<typeof clientChangeSchema>;
export type TextChange = z.infer<typeof textChangeSchema>;
export type Drift = z.infer<typeof driftSchema>;
