import * as z from 'zod';

export type Labels = Record<string, string>;

const MAX_LABELS = 20;
const LABEL_KEY = /^[A-Za-z][\w./-]{0,62}$/;

/** A comma separates labels in a filter, so a value cannot hold one. */
export const labelsSchema = z
  .record(
    z.string(),
    z
      .string()
      .trim()
      .min(1)
      .max(100)
      .regex(/^[^\p{Cc},]*$/u, 'must hold no comma or control character'),
  )
  .superRefine((labels, context) => {
    const keys = Object.keys(labels);
    const message = 'must start with a letter, and hold at most 63 letters, digits and _ . / -';
    for (const key of keys) if (!LABEL_KEY.test(key)) context.addIssue({ code: 'custom', path: [key], message });
    if (keys.length > MAX_LABELS) context.addIssue({ code: 'custom', message: `must be at most ${MAX_LABELS} labels` });
  });

export interface LabelCondition {
  key: string;
  /** Absent for any value. */
  value?: string;
}

/** Reads a filter such as `team:payments,tier`. */
export function parseLabelFilter(filter = ''): LabelCondition[] {
  const terms = filter.split(',').filter((term) => term.trim());
  return terms.map((term) => {
    const [key = '', value] = term.split(/[:=](.*)/s).map((part) => part.trim());
    return value ? { key, value } : { key };
  });
}

export const labelFilterSchema = z
  .string()
  .max(2000)
  .refine((filter) => parseLabelFilter(filter).length <= MAX_LABELS, `must be at most ${MAX_LABELS} labels`)
  .optional()
  .describe('Such as `team:payments`, or `team` for any value. With commas between several, all must match');
