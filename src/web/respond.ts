import type { Service } from '../service/context.ts';
import { ERROR_STATUS, toServiceError } from '../service/errors.ts';
import { noticeCookie } from './cookies.ts';

/** Ends a POST. The next page shows `notice`. */
export function redirect(location: string, { notice, cookie }: { notice?: string; cookie?: string } = {}): Response {
  const headers = new Headers({ location, 'cache-control': 'no-store' });
  if (notice) headers.append('set-cookie', noticeCookie(notice));
  if (cookie) headers.append('set-cookie', cookie);
  return new Response(null, { status: 303, headers });
}

/** A refusal as a form shows it. */
export interface Problem {
  status: number;
  message: string;
  fields: Record<string, string>;
}

/** Runs a form's use case. A refusal that the person can act on comes back, so that what they typed is not lost. */
export async function attempt<Value>(
  service: Service,
  run: () => Promise<Value>,
): Promise<{ value: Value; problem?: undefined } | { value?: undefined; problem: Problem }> {
  try {
    return { value: await run() };
  } catch (thrown) {
    const error = toServiceError(thrown, service.log);
    if (error.code === 'not_found') throw error;
    return {
      problem: { status: ERROR_STATUS[error.code], message: error.message, fields: error.details.fields ?? {} },
    };
  }
}
