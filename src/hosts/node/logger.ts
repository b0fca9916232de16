import pino from 'pino';
import type { Logger } from '../../service/context.ts';

/** One JSON object a line, on standard output (1) or standard error (2). */
export function createLogger(level: string, descriptor: 1 | 2): Logger {
  // When the log cannot be written, lines are dropped and the service goes on.
  const destination = pino.destination({ dest: descriptor, sync: true, maxLength: 2 ** 20 }).on('error', () => {});
  return pino(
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
}
