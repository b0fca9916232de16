import type { ClientVerdict, Reason } from '../../compat/result.ts';
import { type SharedReason, shareReasons, sourceOf } from '../../compat/shared-reasons.ts';
import { ROUTE_WORDS, VERDICT_WORDS, type Verdict } from '../../compat/vocabulary.ts';
import { indent, table } from '../layout.ts';
import { colors, safe, safeLines } from '../terminal.ts';

const { bold, cyan, dim, green, red, yellow } = colors;

const VERDICT_STYLE: Record<Verdict, [string, (text: string) => string]> = {
  works: ['✔', green],
  needs_setup: ['●', cyan],
  partial: ['!', yellow],
  fails: ['✖', red],
  unknown: ['?', yellow],
};

function verdictLabel(verdict: Verdict): string {
  const [symbol, color] = VERDICT_STYLE[verdict];
  return color(`${symbol} ${VERDICT_WORDS[verdict]}`);
}

function reasonLines(reason: Reason): string[] {
  return [safe(reason.message), `  ${dim('Fix:')} ${safe(reason.fix)}`, `  ${dim(sourceOf(reason))}`];
}

/** One client in full. The snippet is not indented, so that it can be copied as it is. */
export function detailLines({ name, version, verdict, reasons, signIn, setup, setupHint }: ClientVerdict): string[] {
  return [
    '',
    `${bold(verdictLabel(verdict))}  ${bold(name)} ${dim(`(${version})`)}`,
    ...indent([
      ...reasons.flatMap(reasonLines),
      ...(signIn ? [`${dim('Auth:')} ${ROUTE_WORDS[signIn]}`] : []),
      `${dim('Setup:')} ${setupHint}`,
    ]),
    '',
    safeLines(setup),
  ];
}

function obstacleLines({ problem, fix, clients, outcomes, source }: SharedReason, total: number): string[] {
  const names = clients.length === total && total > 1 ? 'Every client' : clients.join(', ');
  return [
    '',
    bold(names),
    ...indent([
      safe(problem),
      ...outcomes.map((outcome) => `  ${outcome}`),
      `  ${dim('Fix:')} ${safe(fix)}`,
      ...(source ? [`  ${dim(source)}`] : []),
    ]),
  ];
}

/** A line for each client, then the reasons for each verdict other than "works". */
export function matrixLines(clients: readonly ClientVerdict[]): string[] {
  const rows = clients.map(({ id, name, verdict, signIn }) => [
    verdictLabel(verdict),
    name,
    dim(id),
    signIn && signIn !== 'none' ? ROUTE_WORDS[signIn] : '',
  ]);
  const obstacles = shareReasons(clients).flatMap((shared) => obstacleLines(shared, clients.length));
  const advice = dim('Add --client ID for its notes and sources, and the command or config that adds this server.');
  return ['', ...indent(table(rows)), ...obstacles, '', advice];
}
