// A list in a form, such as the maintenance windows. Field names match the paths of validation errors, such as
// `maintenance.0.start`.

const MAX_ROWS = 60;

/** The checkbox that takes a row out. */
export const REMOVE = 'remove';

/** Each row's fields without their prefix. Rows that are ticked for removal are left out. */
export function rowsOf(values: URLSearchParams, list: string): URLSearchParams[] {
  const rows = new Map<string, URLSearchParams>();
  for (const [name, value] of values) {
    const [, prefix, index = '', key = ''] = /^(\w+)\.(\d+)\.(.+)/.exec(name) ?? [];
    if (prefix !== list || Number(index) >= MAX_ROWS) continue;
    const row = rows.get(index) ?? new URLSearchParams();
    row.append(key, value);
    rows.set(index, row);
  }
  return [...rows.values()].filter((row) => !row.has(REMOVE));
}

/** The values with these rows, numbered from 0, in place of the list's own. */
export function withRows(values: URLSearchParams, list: string, rows: readonly URLSearchParams[]): URLSearchParams {
  return new URLSearchParams([
    ...[...values].filter(([name]) => !name.startsWith(`${list}.`)),
    ...rows.flatMap((row, index) => [...row].map(([key, value]) => [`${list}.${index}.${key}`, value])),
  ]);
}

/** A field's text, or undefined if it is blank. */
export function textIn(values: URLSearchParams, name: string): string | undefined {
  return values.get(name)?.replaceAll('\r\n', '\n').trim() || undefined;
}

/** In the form, a bare number always counts seconds. */
export function durationIn(values: URLSearchParams, name: string): string | undefined {
  return textIn(values, name)?.replace(/^[\d.]+$/, '$&s');
}
