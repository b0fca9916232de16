import type { Logger } from '../../service/context.ts';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

type Level = (typeof LOG_LEVELS)[number];

/** Objects on the console, whose fields Workers Logs indexes. */
export function createLogger(minLevel: Level): Logger {
  const at =
    (level: Level) =>
    ({ err, ...fields }: { err?: Error }, msg: string): void => {
      if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(minLevel)) return;
      // An error's other properties can hold a URL or the values of a row.
      console[level]({ level, msg, ...fields, ...(err && { err: { message: err.message, stack: err.stack } }) });
    };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
