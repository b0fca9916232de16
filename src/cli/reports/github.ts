import { relative, sep } from 'node:path';
import { atLeast } from '../../drift/model/severity.ts';
import { safe } from '../terminal.ts';
import { changesOf, detailsOf } from './changes.ts';
import { describeProblem, type Report, verdictOf } from './verdict.ts';

// `safe` leaves no line break, so remote text cannot start a workflow command of its own.
const escapeData = (text: string): string => safe(text).replaceAll('%', '%25');
const escapeProperty = (text: string): string => escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** Workflow commands, which GitHub shows as annotations. Only what fails the gate is an error. */
export function githubReport(report: Report): string[] {
  const path = report.file && relative(process.env.GITHUB_WORKSPACE ?? '.', report.file).replaceAll(sep, '/');
  const file = path ? `file=${escapeProperty(path)},` : '';
  const annotation = (level: string, title: string, lines: string[]): string =>
    `::${level} ${file}title=${escapeProperty(title)}::${lines.map(escapeData).join('%0A')}`;

  const annotations = report.comparisons.flatMap((comparison) => {
    const { name, drift, problem, optional } = comparison;
    const changes = changesOf(drift).map((change) => {
      const level = atLeast(change.severity, report.failOn)
        ? 'error'
        : atLeast(change.severity, 'risky')
          ? 'warning'
          : 'notice';
      return annotation(level, `${change.severity} change in ${name}`, [
        `${change.name}: ${change.message}`,
        ...detailsOf(change),
      ]);
    });
    return problem
      ? [annotation(optional ? 'warning' : 'error', name, [describeProblem(comparison)]), ...changes]
      : changes;
  });
  return [...annotations, verdictOf(report)];
}
