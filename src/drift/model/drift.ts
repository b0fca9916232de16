import * as z from 'zod';
import { SEVERITIES } from './severity.ts';

const severitySchema = z.enum(SEVERITIES);

const changeSchema = z.object({
  rule: z.string(),
  severity: severitySchema,
  path: z.string().describe('JSON Pointer into the tool'),
  message: z.string(),
  witness: z.unknown().optional().describe('Arguments that the old schema accepts and the new one refuses'),
  outputWitness: z.unknown().optional().describe('A result that the new schema allows and the old one did not'),
  wordDiff: z
    .array(z.object({ kind: z.enum(['same', 'added', 'removed']), text: z.string() }))
    .optional()
    .describe('For a change of wording'),
});

const toolDriftSchema = z.object({
  name: z.string(),
  fields: z.array(z.string()),
  severity: severitySchema,
  changes: z.array(changeSchema),
});

export const driftSchema = z.object({
  changed: z.boolean(),
  severity: severitySchema.nullable(),
  added: z.array(z.string()),
  removed: z.array(z.string()),
  renamed: z.array(z.object({ from: z.string(), to: z.string() })),
  modified: z.array(toolDriftSchema),
  flagged: z.array(toolDriftSchema).describe('Added tools that a person should look at, and why'),
});

export type Change = z.infer<typeof changeSchema>;
export type ToolDrift = z.infer<typeof toolDriftSchema>;
export type Drift = z.infer<typeof driftSchema>;
