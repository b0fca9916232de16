import { InputError } from '../../base/errors.ts';
import type { ConnectResult } from '../../compat/result.ts';
import type { ClientId } from '../../compat/vocabulary.ts';
import { judgeObservation, settingsForClients } from '../../hosts/node/checks/connect.ts';
import { Redactor } from '../../probe/redaction/redactor.ts';
import { summaryLines } from '../check/summary.ts';
import { EXIT, EXIT_FOR_STATUS, type ExitStatus } from '../exit-status.ts';
import { interruptible } from '../interrupt.ts';
import { usesGrant } from '../oauth/paths.ts';
import type { Operands, ProbeFlags } from '../options.ts';
import { applyFlags } from '../targets/collect.ts';
import { commandTarget, urlTarget } from '../targets/from-arguments.ts';
import { checkAll } from '../targets/run.ts';
import { isChecked, type Outcome, type Target } from '../targets/target.ts';
import { jsonLine, print } from '../terminal.ts';
import { detailLines, matrixLines } from './matrix.ts';

export interface ConnectFlags extends ProbeFlags {
  client?: string[];
  json?: boolean;
}

function exitOf({ status, clients }: ConnectResult): ExitStatus {
  // Every client fails on a server that is down. That is reported as an outage, not as a failed gate.
  const gateFailed = status !== 'down' && clients.some(({ verdict }) => verdict === 'fails');
  return gateFailed ? EXIT.gateFailed : EXIT_FOR_STATUS[status];
}

function clientLines({ status, clients }: ConnectResult, inDetail: boolean): string[] {
  if (status === 'down') return [];
  return inDetail ? clients.flatMap(detailLines) : matrixLines(clients);
}

function targetOf({ urls, command }: Operands): Target {
  const targets = [...urls.map(urlTarget), ...(command.length > 0 ? [commandTarget(command)] : [])];
  if (!targets[0] || targets.length > 1) throw new InputError('connect takes one URL, or one command after --.');
  return targets[0];
}

export async function runConnect(operands: Operands, flags: ConnectFlags): Promise<ExitStatus> {
  // `settingsForClients` refuses an id that it does not know.
  const clients = flags.client?.map((id) => id.toLowerCase() as ClientId);
  const settings = await settingsForClients(clients);
  const targets = await applyFlags([targetOf(operands)], flags);
  const [outcome] = (await checkAll(targets, { verbose: flags.verbose, settings })) as [Outcome];
  if (!isChecked(outcome)) throw new InputError(outcome.reason);

  const { target, observation } = outcome;
  const hadCredentials = usesGrant(target) || Object.keys(flags.header ?? {}).length > 0;
  const judged = await interruptible((signal) =>
    judgeObservation(
      target.server,
      { ...observation, result: outcome.result },
      { ...target.options, clients, signal },
      hadCredentials,
    ),
  );
  const result = { ...judged, ...new Redactor(target).result(judged) };
  print(
    flags.json
      ? jsonLine(result)
      : [...summaryLines(result, false, flags), ...clientLines(result, Boolean(clients))].join('\n'),
  );
  return exitOf(result);
}
