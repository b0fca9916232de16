import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../../service/context.ts';

export interface Running {
  /** Resolves once the work in progress is done. */
  stop(): Promise<void>;
}

/** Does the work now, and again `gapMs` after each time that it ends. A failure is logged and stops nothing. */
export function repeat(
  log: Logger,
  name: string,
  gapMs: number,
  work: (stopping: AbortSignal) => Promise<unknown>,
): Running {
  const stopping = new AbortController();
  const { signal } = stopping;
  const loop = (async () => {
    while (!signal.aborted) {
      await work(signal).catch((err) => log.error({ err }, `${name} failed`));
      await sleep(gapMs, null, { signal }).catch(() => {});
    }
  })();
  return {
    stop() {
      stopping.abort();
      return loop;
    },
  };
}
