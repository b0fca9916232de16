// Decides what fails the gate.
import { driftChanges, type ItemChange } from '../../drift/describe.ts';
import { atLeast, type Severity } from '../../drift/model/severity.ts';
import { EXIT, type ExitStatus, overallExit } from '../exit-status.ts';
import type { GateResult } from './comparison.ts';

export interface GateRules {
  failOn: Severity;
  allowTextChanges?: boolean;
}

export interface JudgedServer extends GateResult {
  /** Both lists have the most urgent change first. */
  failing: ItemChange[];
  passing: ItemChange[];
  exit: ExitStatus;
}

export const failsBySeverity = (change: ItemChange, { failOn }: GateRules): boolean => atLeast(change.severity, failOn);

function fails(change: ItemChange, rules: GateRules): boolean {
  const reviewsText = !rules.allowTextChanges && rules.failOn !== 'breaking';
  return failsBySeverity(change, rules) || (change.isText && reviewsText);
}

export function judgeServer(result: GateResult, rules: GateRules): JudgedServer {
  const { drift, problem, optional } = result;
  const changes = drift ? driftChanges(drift) : [];
  const failing = changes.filter((change) => fails(change, rules));
  const passing = changes.filter((change) => !fails(change, rules));
  const exit = overallExit([
    failing.length > 0 ? EXIT.gateFailed : EXIT.ok,
    problem && !optional ? problem.exit : EXIT.ok,
  ]);
  return { ...result, failing, passing, exit };
}
