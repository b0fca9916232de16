import type { Change } from './drift.ts';
import type { Severity } from './severity.ts';

export type Side = 'input' | 'output';

/** The aspects of a value that a schema can narrow or widen. */
export const ASPECTS = [
  'type',
  'enum',
  'range',
  'multiple',
  'length',
  'pattern',
  'items',
  'properties',
  'union',
  'condition',
] as const;
export type Aspect = (typeof ASPECTS)[number];

type AspectRule = `${Side}-${Aspect}-${'narrowed' | 'widened'}`;

const aspectRules = Object.fromEntries(
  ASPECTS.flatMap((aspect) => [
    [`input-${aspect}-narrowed`, 'breaking'],
    [`input-${aspect}-widened`, 'compatible'],
    [`output-${aspect}-narrowed`, 'compatible'],
    [`output-${aspect}-widened`, 'breaking'],
  ]),
) as Record<AspectRule, Severity>;

/** Every rule id, with the one severity that it has. */
export const RULES = {
  ...aspectRules,
  'input-parameter-removed': 'breaking',
  'input-parameter-added': 'compatible',
  'input-required-added': 'breaking',
  'input-required-with-default': 'risky',
  'input-untagged-refused': 'risky',
  'input-required-removed': 'compatible',
  'input-schema-unusable': 'breaking',
  'output-field-removed': 'breaking',
  'output-field-added': 'compatible',
  'output-required-added': 'compatible',
  'output-required-removed': 'breaking',
  'output-schema-unusable': 'breaking',
  'output-schema-removed': 'breaking',
  'output-schema-added': 'compatible',
  'schema-repaired': 'compatible',
  'schema-root-changed': 'risky',
  'schema-respelled': 'cosmetic',
  'undeclared-names-changed': 'compatible',
  'undeclared-values-changed': 'risky',
  'default-changed': 'risky',
  'format-changed': 'risky',
  'keyword-changed': 'risky',
  undecided: 'risky',
  'more-changes': 'compatible',
  'hint-toward-danger': 'risky',
  'hint-toward-safety': 'compatible',
  'new-tool-destructive': 'risky',
  'hidden-characters': 'risky',
  'model-instructions': 'risky',
  'task-support-narrowed': 'risky',
  'task-support-widened': 'compatible',
  'duplicate-name-added': 'risky',
  'duplicate-name-removed': 'compatible',
  'hidden-from-model': 'breaking',
  'shown-to-model': 'risky',
  'prompt-argument-removed': 'breaking',
  'prompt-argument-added': 'compatible',
  'prompt-required-added': 'breaking',
  'prompt-required-removed': 'compatible',
  'mime-type-changed': 'risky',
  'capability-removed': 'breaking',
  'capability-added': 'compatible',
  'unused-capability-removed': 'compatible',
  'extension-changed': 'risky',
  'recorded-calls-refused': 'breaking',
  'monitor-call-broken': 'breaking',
  'client-affected': 'risky',
  'wording-changed': 'cosmetic',
  'metadata-changed': 'cosmetic',
} satisfies Record<string, Severity>;

export type Rule = keyof typeof RULES;

export function change(rule: Rule, path: string, message: string): Change {
  return { rule, severity: RULES[rule], path, message };
}

export const ADDED = { input: 'input-parameter-added', output: 'output-field-added' } as const;
export const REMOVED = { input: 'input-parameter-removed', output: 'output-field-removed' } as const;
