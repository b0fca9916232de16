import { vi } from 'vitest';

/** Tries an assertion until it holds, for long enough that a busy machine does not fail it. */
export const eventually = (assertion, timeout = 60_000) => vi.waitFor(assertion, { timeout, interval: 200 });
