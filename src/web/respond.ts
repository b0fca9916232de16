import type { Service } from '../service/context.ts';
import { ERROR_STATUS, toServiceError } from '../service/errors.ts';
import { noticeCookie } from './cookies.ts';

/** Ends a POST. The next page shows `notice`, or `problem` as an error. */
export function redirect(
  location: string,
  { notice, problem, cookie }: { notice?: string; problem?: string; cookie?: string } = {},
): Response {
  const headers = new Headers({ location, 'cache-control': 'no-store' });
  const text = problem ?? notice;
  if (text) headers.append('set-cookie', noticeCookie({ text, isProblem: problem !== undefined }));
  if (cookie) headers.append('set-cookie', cookie);
  return new Response(null, { status: 303, headers });
}

/** An error, in the shape that a form displays. */
export interface FormProblem {
  status: number;
  message: string;
  fields: Record<string, string>;
}

/**
 * Runs a form's action and returns any error but "not found", so that the form is shown again with what was typed.
 */
export async function attempt<Value>(
  service: Service,
  run: () => Promise<Value>,
): Promise<{ value: Value; problem?: undefined } | { value?: undefined; problem: FormProblem }> {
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
