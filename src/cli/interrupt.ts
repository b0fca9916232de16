import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';

const interruption = new AbortController();
const running = new Set<Promise<unknown>>();
let isListening = false;

/** Exits through `process.exit`, whose exit handler kills any stdio server that is still running. */
async function interrupt(name: NodeJS.Signals): Promise<void> {
  if (!interruption.signal.aborted) {
    interruption.abort();
    await Promise.allSettled(running);
  }
  process.exit(128 + constants.signals[name]);
}

/** Runs a check that Ctrl-C stops. The process then ends once its sessions are closed, or on a second Ctrl-C. */
export async function interruptible<T>(check: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { signal } = interruption;
  if (!isListening) {
    isListening = true;
    setMaxListeners(0, signal);
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(name, interrupt);
  }
  const work = check(signal);
  running.add(work);
  await Promise.allSettled([work]);
  running.delete(work);
  // After an interruption nothing more may be printed or written.
  return signal.aborted ? new Promise(() => {}) : work;
}
