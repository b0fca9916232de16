import type { Evidence } from '../../../probe/observation.ts';
import type { CheckResult } from '../../../probe/result.ts';
import { defaultValues, WANTS_TOKEN } from './values.ts';

// What a check has learnt, as the start of a monitor that agrees with it.

const PERMANENT = [301, 308];
const DRAFT_FIELDS = ['url', 'follow_redirects', 'no_tools', WANTS_TOKEN];

/** Null if only following the redirects gets there: the target may change, or depend on the query. */
function finalUrl(url: URL, redirects: Evidence['redirects']): string | null {
  const last = redirects.at(-1);
  if (!last) return url.href;
  const final = new URL(last.to);
  if (final.origin === url.origin) return final.pathname === url.pathname ? null : final.href + url.search;
  return !url.search && redirects.every(({ status }) => PERMANENT.includes(status)) ? final.href : null;
}

export function draftOf(url: URL, result: CheckResult, redirects: Evidence['redirects']): Record<string, string> {
  const final = finalUrl(url, redirects);
  return {
    url: final ?? url.href,
    ...(!final && { follow_redirects: 'on' }),
    ...(result.status === 'up' && !result.toolCount && { no_tools: 'on' }),
    ...(result.status === 'auth_required' && result.auth?.method !== 'oauth' && { [WANTS_TOKEN]: 'on' }),
  };
}

/** Only the fields of a draft. */
export function readDraft(fields: URLSearchParams): URLSearchParams {
  return new URLSearchParams([...fields].filter(([name]) => DRAFT_FIELDS.includes(name)));
}

export function draftValues(draft: URLSearchParams): URLSearchParams {
  const values = new URLSearchParams([...defaultValues(), ...readDraft(draft)]);
  if (draft.has('no_tools')) values.delete('require_tools');
  return values;
}
