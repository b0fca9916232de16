import type { CheckResult } from '../result.ts';

/** The result as an untrusted caller or a public page may see it: without the server's error text and without calls. */
export function withoutOwnerDetails<T extends Pick<CheckResult, 'error' | 'calls'>>(result: T): T {
  const { calls: _, error, ...rest } = result;
  return { ...rest, error: error && { code: error.code, message: error.message } } as T;
}
