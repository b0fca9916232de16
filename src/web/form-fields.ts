// The hidden fields that `Form` adds.

export const CSRF_FIELD = 'csrf';
/** A random id for each time that a form is shown, by which a repeated request is recognized. */
export const SUBMISSION_FIELD = 'submission';
/** The page that the form is on, relative to the dashboard's root. */
export const PAGE_FIELD = 'from_page';
/** The settings that an edit form was opened with. */
export const ORIGINAL_FIELD = 'original';
/** The secrets that were typed before the form was shown again, encrypted. */
export const HELD_FIELD = 'held';

/** Allows only a local path, to prevent an open redirect. Browsers read `//host` and `/\host` as another site. */
export function localPath(path: string | null | undefined): string | undefined {
  return path && /^\/(?![/\\])[!-~]*$/.test(path) ? path : undefined;
}

export function pageOf(form: URLSearchParams): string | undefined {
  return form.has(PAGE_FIELD) ? localPath(`/${form.get(PAGE_FIELD)}`) : undefined;
}
