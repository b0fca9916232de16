import pino from 'pino';
import type { Logger } from '../../service/context.ts';

const WINDOW_MS = 60_000;
const MAX_IDENTICAL_LINES = 3;

/**
 * Rate-limits identical log lines, since a full disk fails thousands of checks a minute. After the first few, one line
 * at the end of the window gives the number of repeats.
 */
export function limitRepeats(write: Logger['error']): Logger['error'] {
  const counts = new Map<string, number>();
  return (fields, message) => {
    const { err, channel } = fields as { err?: Error; channel?: string };
    const key = `${message} ${err?.message} ${channel}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count <= MAX_IDENTICAL_LINES) write(fields, message);
    if (count > 1) return;
    setTimeout(() => {
      const repeats = (counts.get(key) ?? 0) - MAX_IDENTICAL_LINES;
      counts.delete(key);
      if (repeats > 0) write({ ...fields, repeats }, message);
    }, WINDOW_MS).unref();
  };
}

/** One JSON object a line, on standard output (1) or standard error (2). */
export function createLogger(level: string, descriptor: 1 | 2): Logger {
  // Node makes a pipe non-blocking when its stream is first accessed, so get the descriptor through the stream.
  const { fd } = descriptor === 1 ? process.stdout : process.stderr;
  // When the disk or the pipe is full, lines wait and then are dropped, and the service goes on.
  const destination = pino
    .destination({ dest: fd, sync: true, maxLength: 2 ** 20, retryEAGAIN: () => false })
    .on('error', () => {});
  // After a drop, pino retries only on a write that fits in its buffer. An empty one always fits.
  destination.on('drop', (line: string) => line === '' || destination.write(''));
  const log = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // An error's other properties can hold a URL or the values of a row.
      serializers: { err: (error: Error) => ({ message: error?.message ?? String(error), stack: error?.stack }) },
    },
    destination,
  );
  return {
    debug: log.debug.bind(log),
    info: log.info.bind(log),
    warn: limitRepeats(log.warn.bind(log)),
    error: limitRepeats(log.error.bind(log)),
  };
}
