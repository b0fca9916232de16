import { EXIT } from '../exit-status.ts';
import type { Problem } from '../gate/comparison.ts';
import { jsonLine } from '../terminal.ts';
import type { Report } from './verdict.ts';

export const errorJson = (problem: Problem | null): object | null =>
  problem && { code: problem.code, message: problem.message, detail: problem.detail };

/** `diff` prints the drift itself when there is one. Otherwise there is one line with the outcome for each server. */
export function jsonReport({ command, servers }: Report): string[] {
  return servers.map(({ name, status, drift, problem, notes, calls, exit }) => {
    const error = errorJson(problem);
    if (command === 'diff' && drift) {
      return jsonLine({ ...drift, ...(notes.length > 0 && { notes }), ...(error && { status, error }) });
    }
    return jsonLine({ name, passed: exit === EXIT.ok, checked: drift !== null, status, drift, calls, notes, error });
  });
}
