import type { ConnectResult } from '../../compat/result.ts';
import type { ClientId } from '../../compat/vocabulary.ts';
import { connect } from '../../hosts/node/checks/connect.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import { Redactor } from '../../probe/redaction/redactor.ts';
import { summaryLines } from '../check/summary.ts';
import { EXIT, EXIT_FOR_STATUS, type ExitStatus } from '../exit-status.ts';
import { interruptible } from '../interrupt.ts';
import type { ProbeFlags } from '../options.ts';
import { Progress } from '../progress.ts';
import { jsonLine, print, printTrace } from '../terminal.ts';
import { detailLines, matrixLines } from './matrix.ts';

export interface ConnectFlags extends Pick<ProbeFlags, 'timeout' | 'insecure' | 'verbose'> {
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

export async function runConnect(
  urlText: string,
  { client, timeout, insecure, verbose, json }: ConnectFlags,
): Promise<ExitStatus> {
  const url = parseEndpoint(urlText);
  const redactor = new Redactor({ server: url, options: {} });
  const trace = (line: string): void => printTrace(redactor.text(line));
  const options = {
    // `connect` refuses an id that it does not know.
    clients: client?.map((id) => id.toLowerCase() as ClientId),
    timeout,
    verify_tls: !insecure,
    trace: verbose ? trace : undefined,
  };
  const progress = new Progress(1, !verbose);
  const unredacted = await progress
    .track(url.host, () => interruptible((signal) => connect(url, { ...options, signal })))
    .finally(() => progress.stop());
  const result = { ...unredacted, ...redactor.result(unredacted) };
  print(json ? jsonLine(result) : [...summaryLines(result, false), ...clientLines(result, Boolean(client))].join('\n'));
  return exitOf(result);
}
