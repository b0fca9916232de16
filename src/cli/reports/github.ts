import { relative, sep } from 'node:path';
import { atLeast } from '../../drift/severity.ts';
import { safe } from '../terminal.ts';
import { describeProblem, detailsOf, itemsOf, type Report, verdictOf } from './items.ts';

// `safe` leaves no line break, so remote text cannot start a workflow command of its own.
const data = (text: string): string => safe(text).replaceAll('%', '%25');
const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** Workflow commands, which GitHub shows as annotations. Only what fails the gate is an error. */
export function githubReport(report: Report): string[] {
  const path = report.file && relative(process.env.GITHUB_WORKSPACE ?? '.', report.file).replaceAll(sep, '/');
  const file = path ? `file=${property(path)},` : '';
  const annotation = (level: string, title: string, lines: string[]): string =>
    `::${level} ${file}title=${property(title)}::${lines.map(data).join('%0A')}`;

  const annotations = report.comparisons.flatMap((comparison) => {
    const { name, drift, problem, optional } = comparison;
    const changes = itemsOf(drift).map((item) => {
      const level = atLeast(item.severity, report.failOn)
        ? 'error'
        : atLeast(item.severity, 'risky')
          ? 'warning'
          : 'notice';
      return annotation(level, `${item.severity} change in ${name}`, [
        `${item.tool}: ${item.message}`,
        ...detailsOf(item),
      ]);
    });
    return problem
      ? [annotation(optional ? 'warning' : 'error', name, [describeProblem(comparison)]), ...changes]
      : changes;
  });
  return [...annotations, verdictOf(report)];
}
