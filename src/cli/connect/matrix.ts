import { groupBy } from '../../base/memo.ts';
import type { ClientVerdict, Reason } from '../../compat/result.ts';
import {
  GAP_PREFIX,
  GAP_WORDS,
  ROUTE_WORDS,
  STRENGTH_WORDS,
  VERDICT_WORDS,
  type Verdict,
} from '../../compat/vocabulary.ts';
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

function reasonLines({ message, fix, strength, source, date }: Reason): string[] {
  return [
    safe(message),
    `  ${dim('Fix:')} ${safe(fix)}`,
    `  ${dim(`${STRENGTH_WORDS[strength]}: ${source} (${date})`)}`,
  ];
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

const isGap = ({ rule }: Reason): boolean => rule.startsWith(GAP_PREFIX);

/** Groups the clients that have the same gap in our knowledge, so that each gap is printed once. */
function gapLines(clients: readonly ClientVerdict[]): string[] {
  const gaps = clients.flatMap(({ name, reasons }) => reasons.filter(isGap).map((reason) => ({ name, ...reason })));
  return [...groupBy(gaps, ({ name, message }) => message.replace(` ${name} ${GAP_WORDS}.`, ''))].flatMap(
    ([message, group]) => [
      '',
      bold(`Not known for ${group.map(({ name }) => name).join(', ')}`),
      ...indent([safe(message), `  ${dim('Fix:')} ${group[0]?.fix}`]),
    ],
  );
}

/** A line for each client, then the reasons for each verdict other than "works". */
export function matrixLines(clients: readonly ClientVerdict[]): string[] {
  const rows = clients.map(({ id, name, verdict, signIn }) => [
    verdictLabel(verdict),
    name,
    dim(id),
    signIn && signIn !== 'none' ? ROUTE_WORDS[signIn] : '',
  ]);
  const obstacles = clients.flatMap(({ name, reasons }) => {
    const lines = reasons.filter((reason) => reason.effect !== 'note' && !isGap(reason)).flatMap(reasonLines);
    return lines.length > 0 ? ['', bold(name), ...indent(lines)] : [];
  });
  const advice = dim('Add --client ID for its notes, and the command or config that adds this server.');
  return ['', ...indent(table(rows)), ...obstacles, ...gapLines(clients), '', advice];
}
