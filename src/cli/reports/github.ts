import { relative, sep } from 'node:path';
import { listNames } from '../../drift/describe.ts';
import { atLeast } from '../../drift/model/severity.ts';
import type { JudgedServer } from '../gate/judge.ts';
import { safe } from '../terminal.ts';
import { countByLabel, type Entry, entriesOf, plainDetails } from './entries.ts';
import { describeProblem, headlineOf, hintsOf, notesOf, problemDetails, type Report, verdictOf } from './verdict.ts';

const MAX_NAMES = 20;

interface Annotation {
  level: 'error' | 'warning' | 'notice';
  title: string;
  lines: string[];
}

// `safe` leaves no line break, so remote text cannot start a workflow command of its own.
const escapeData = (text: string): string => safe(text).replaceAll('%', '%25');
const escapeProperty = (text: string): string => escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

const entryLines = (entry: Entry): string[] => [
  `${listNames(entry.titles, MAX_NAMES, String)}: ${entry.message}`,
  ...plainDetails(entry),
];

/** GitHub shows only ten annotations of each level for a step, so a server's text changes share one. */
function changeAnnotations(name: string, level: Annotation['level'], entries: Entry[]): Annotation[] {
  const texts = entries.filter(({ label }) => label === 'text change');
  const others = entries
    .filter(({ label }) => label !== 'text change')
    .map((entry) => ({ level, title: `${entry.label} change in ${name}`, lines: entryLines(entry) }));
  return texts.length > 0
    ? [...others, { level, title: `text changes in ${name}`, lines: texts.flatMap(entryLines) }]
    : others;
}

function annotationsOf(server: JudgedServer): Annotation[] {
  const { name, problem, optional, failing, passing } = server;
  const risky = passing.filter(({ severity }) => atLeast(severity, 'risky'));
  const harmless = passing.filter(({ severity }) => !atLeast(severity, 'risky'));
  const annotations = [
    ...changeAnnotations(name, 'error', entriesOf(failing)),
    ...changeAnnotations(name, 'warning', entriesOf(risky)),
  ];
  if (harmless.length > 0)
    annotations.push({ level: 'notice', title: name, lines: [`Passing: ${countByLabel(harmless)}`] });
  if (!problem) return annotations;
  const level = problem.exit && !optional ? 'error' : 'warning';
  return [{ level, title: name, lines: [describeProblem(server), ...problemDetails(server)] }, ...annotations];
}

/** Workflow commands, which GitHub shows as annotations, then the summary. Only what fails the gate is an error. */
export function githubReport(report: Report): string[] {
  const { servers, advice } = report;
  const path = report.file && relative(process.env.GITHUB_WORKSPACE ?? '.', report.file).replaceAll(sep, '/');
  const file = path ? `file=${escapeProperty(path)},` : '';
  const notes = notesOf(servers).map((note): Annotation => ({ level: 'notice', title: 'Not compared', lines: [note] }));
  const commands = [...servers.flatMap(annotationsOf), ...notes].map(
    ({ level, title, lines }) =>
      `::${level} ${file}title=${escapeProperty(title)}::${lines.map(escapeData).join('%0A')}`,
  );
  return [
    ...commands,
    ...servers.map((server) => safe(`${server.name}: ${headlineOf(server)}`)),
    verdictOf(report),
    ...hintsOf(report).map(safe),
    ...(advice ? [`${advice.purpose}: ${advice.command}`] : []),
  ];
}
