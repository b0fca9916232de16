import * as z from 'zod';

const MAX_MONITORS = 10_000;

const fields = {
  slug: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-zA-Z0-9][\w-]{0,63}$/, 'must be up to 64 letters, digits, - and _, and start with a letter or digit')
    .describe('The page is public at /status/SLUG'),
  title: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .regex(/^\P{Cc}*$/u, 'must hold no control characters')
    .describe('The slug by default'),
  description: z.string().trim().max(2000).describe('Plain text below the title'),
  monitors: z
    .array(z.string().trim().min(1).max(200))
    .max(MAX_MONITORS)
    .describe('The names or ids of the monitors to show, in this order'),
};

export const statusPageInputSchema = z.strictObject(fields).partial({ title: true, description: true });

export type StatusPageInput = z.infer<typeof statusPageInputSchema>;

/** Keys that are left out stay as they are; null returns one to its default. */
export const statusPagePatchSchema = z
  .strictObject({ ...fields, title: fields.title.nullable(), description: fields.description.nullable() })
  .partial();

export type StatusPagePatch = z.infer<typeof statusPagePatchSchema>;

export const statusPageSchema = z.object({
  id: z.string(),
  slug: z.string(),
  title: z.string(),
  description: z.string(),
  url: z.string().describe('Where the public finds it'),
  monitors: z.array(z.string()).describe('Their names'),
  monitorIds: z.array(z.string()),
  managed: z.boolean().describe('Whether the config file declares it'),
  createdAt: z.string(),
});

export type StatusPage = z.infer<typeof statusPageSchema>;
