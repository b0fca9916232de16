import { InputError } from '../../base/errors.ts';
import { EXIT, EXIT_FOR_STATUS, type ExitStatus, overallExit } from '../exit-status.ts';
import type { CallFlags, Operands, TargetFlags } from '../options.ts';
import { withTypedCalls } from '../targets/calls.ts';
import { collectTargets } from '../targets/collect.ts';
import { checkAll, printUnchecked } from '../targets/run.ts';
import { isChecked, type Outcome } from '../targets/target.ts';
import { jsonLine, note, print } from '../terminal.ts';
import { overviewLines } from './overview.ts';
import { summaryLines } from './summary.ts';

export interface CheckFlags extends TargetFlags, CallFlags {
  tools?: boolean;
  json?: boolean;
}

function exitOf(outcome: Outcome): ExitStatus {
  if (!isChecked(outcome)) return outcome.exit;
  const { status } = outcome.result;
  return status === 'auth_required' && outcome.target.expectAuth ? EXIT.ok : EXIT_FOR_STATUS[status];
}

function printOutcome(outcome: Outcome, json: boolean): void {
  if (!isChecked(outcome)) {
    printUnchecked(outcome);
    return;
  }
  const { name, target, result } = outcome;
  if (target.missingHeaderReason) note(`${name} lacks a header: ${target.missingHeaderReason}`);
  if (json) print(jsonLine({ name, ...result }));
}

export async function runCheck(operands: Operands, flags: CheckFlags): Promise<ExitStatus> {
  const { json = false, tools = false, verbose } = flags;
  const candidates = await withTypedCalls(await collectTargets(operands, flags), flags, ({ listing }) => !listing);
  if (candidates.length === 0) throw new InputError('Give a URL, --from FILE, or -- COMMAND. --help has examples.');
  const isSingle = candidates.length === 1 && !flags.from;
  const outcomes = await checkAll(candidates, {
    verbose,
    // The summary of a single server names its first tools.
    include_tools: tools || (isSingle && !json),
    onOutcome: (outcome) => printOutcome(outcome, json),
  });

  const checked = outcomes.filter(isChecked);
  const [first] = checked;
  if (!first) throw new InputError('No server was checked.');
  if (!json) print((isSingle ? summaryLines(first.result, tools, flags) : overviewLines(checked, tools)).join('\n'));
  return overallExit(outcomes.map(exitOf));
}
