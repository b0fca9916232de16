import { EXIT } from '../exit-status.ts';
import { exitOf } from '../gate/comparison.ts';
import { jsonLine } from '../terminal.ts';
import type { Report } from './verdict.ts';

/** `diff` prints the drift itself when there is one. Otherwise there is one line with the outcome for each server. */
export function jsonReport({ command, comparisons, failOn }: Report): string[] {
  return comparisons.map((comparison) => {
    const { name, status, drift, problem } = comparison;
    const error = problem && { code: problem.code, message: problem.message };
    if (command === 'diff' && drift) return jsonLine(error ? { ...drift, status, error } : drift);
    return jsonLine({ name, passed: exitOf(comparison, failOn) === EXIT.ok, status, drift, error });
  });
}
