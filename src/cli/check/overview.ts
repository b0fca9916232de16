import { plural, truncate } from '../../base/text.ts';
import { STATUSES } from '../../probe/vocabulary.ts';
import { indent, table } from '../layout.ts';
import { loginCommand } from '../shell.ts';
import { type Checked, needsLogin } from '../targets/target.ts';
import { colors, safe } from '../terminal.ts';
import { callLines, contentLines, errorLines, findingLines, serverLabel, statusLabel } from './summary.ts';

const HEADINGS = ['NAME', 'STATUS', 'TOOLS', 'TIME', 'PROTOCOL', 'SERVER'];

function row({ name, result }: Checked): string[] {
  return [
    truncate(safe(name), 60),
    statusLabel(result.status),
    String(result.toolCount ?? '-'),
    `${Math.round(result.latencyMs)} ms`,
    truncate(safe(result.protocolVersion ?? '-'), 12),
    truncate(safe(serverLabel(result) || '-'), 32),
  ];
}

function details(checked: Checked, listTools: boolean): string[] {
  const { name, result } = checked;
  const lines = [
    ...errorLines(result),
    ...(needsLogin(checked) ? [`  ${colors.dim('Next:')} ${loginCommand(checked.target)}`] : []),
    ...callLines(result.calls),
    ...result.findings.flatMap(findingLines),
    ...(listTools ? contentLines(result) : []),
  ];
  if (lines.length === 0) return [];
  return ['', `${colors.bold(safe(name))}  ${colors.dim(safe(result.endpoint))}`, ...indent(lines)];
}

/** A table of many checks, then what is wrong with each, then the totals. */
export function overviewLines(checked: Checked[], listTools: boolean): string[] {
  const totals = STATUSES.flatMap((status) => {
    const count = checked.filter(({ result }) => result.status === status).length;
    return count > 0 ? [`${count} ${status}`] : [];
  });
  return [
    ...table([HEADINGS.map((heading) => colors.dim(heading)), ...checked.map(row)]),
    ...checked.flatMap((one) => details(one, listTools)),
    '',
    `${plural(checked.length, 'server')}: ${totals.join(', ')}`,
  ];
}
