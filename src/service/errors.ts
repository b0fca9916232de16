import type * as z from 'zod';
import { InputError } from '../base/errors.ts';
import { NetError, OverloadedError } from '../net/errors.ts';
import { StoreError } from '../store/driver.ts';
import type { Logger } from './context.ts';
import { validationMessages } from './validation-messages.ts';

export const ERROR_STATUS = {
  invalid_request: 400,
  blocked_target: 400,
  unauthorized: 401,
  forbidden: 403,
  plan_limit: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  quota_exceeded: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ServiceErrorCode = keyof typeof ERROR_STATUS;

/** A refusal whose message is safe to show to the caller. */
export class ServiceError extends Error {
  constructor(
    readonly code: ServiceErrorCode,
    message: string,
    /** `fields` gives what is wrong with each field, for a form to show beside it. */
    readonly details: { retryAfterMs?: number; fields?: Record<string, string>; endsConnection?: boolean } = {},
  ) {
    super(message);
  }
}

export function invalidFields(fields: Record<string, string>): ServiceError {
  const problems = Object.entries(fields).map(([field, problem]) => `${field}: ${problem}`);
  return new ServiceError('invalid_request', problems.join('; '), { fields });
}

export function notFound(what: string): ServiceError {
  return new ServiceError('not_found', `No such ${what}.`);
}

const MAX_PROBLEMS = 10;

/** Validates what a caller sent. Throws `invalid_request`, naming each invalid field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: validationMessages });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => [[...issue.path, key].join('.'), 'is not a known field'])
      : [[issue.path.join('.') || 'body', issue.message]],
  );
  throw invalidFields(Object.fromEntries(problems.slice(0, MAX_PROBLEMS)));
}

/** What to tell a caller about any failure. Internals go to the log alone. */
export function toServiceError(error: unknown, log: Logger): ServiceError {
  if (error instanceof ServiceError) return error;
  if (error instanceof InputError) return new ServiceError('invalid_request', error.message);
  if (error instanceof OverloadedError) return new ServiceError('unavailable', error.message, { retryAfterMs: 5_000 });
  if (error instanceof NetError && error.code === 'blocked_target') return new ServiceError(error.code, error.message);
  if (error instanceof StoreError) {
    log.error({ err: error }, 'the database failed');
    return new ServiceError('unavailable', 'The service cannot use its database. Try again shortly.', {
      retryAfterMs: 5_000,
    });
  }
  log.error({ err: error }, 'a request failed');
  return new ServiceError('internal', 'The service failed. Its log has the cause.');
}
