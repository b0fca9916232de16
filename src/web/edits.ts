import { parseOrUndefined } from '../base/json.ts';
import { invalidFields } from '../service/errors.ts';
import { ORIGINAL_FIELD } from './form-fields.ts';

// An edit form saves only what its user changed, so that it cannot undo what someone else did while it was open.

type Settings = Record<string, unknown>;

/** Turns a form's values into settings. It must not give a stored secret, since the result is written into the page. */
type ReadSettings<Read extends Settings> = (values: URLSearchParams) => Read;

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The values that an edit form opens with, which `Form` sends back for `onlyEdited`. */
export function trackEdits(values: URLSearchParams, read: ReadSettings<Settings>): URLSearchParams {
  return new URLSearchParams([...values, [ORIGINAL_FIELD, JSON.stringify(read(values))]]);
}

function originalOf(form: URLSearchParams): Settings | undefined {
  return (parseOrUndefined(form.get(ORIGINAL_FIELD) ?? '') ?? undefined) as Settings | undefined;
}

/**
 * The settings that the user edited. `current` is what the form would open with now. A setting that someone else has
 * also changed is refused once: `form` is updated, so that showing and sending it again replaces their value.
 */
export function onlyEdited<Read extends Settings>(
  form: URLSearchParams,
  read: ReadSettings<Read>,
  current: URLSearchParams,
): Partial<Read> {
  const stored = read(current);
  const original = originalOf(form) ?? stored;
  const edited = Object.entries(read(form)).filter(([key, value]) => !isSame(value, original[key]));
  const conflicts = edited
    .filter(([key, value]) => !isSame(stored[key], original[key]) && !isSame(stored[key], value))
    .map(([key]) => key);
  if (conflicts.length === 0) return Object.fromEntries(edited) as Partial<Read>;

  const byKey = <Value>(pick: (key: string) => Value): Record<string, Value> =>
    Object.fromEntries(conflicts.map((key) => [key, pick(key)]));
  form.set(ORIGINAL_FIELD, JSON.stringify({ ...original, ...byKey((key) => stored[key]) }));
  throw invalidFields(byKey(() => 'was changed elsewhere while this form was open. Save again to replace that change'));
}
