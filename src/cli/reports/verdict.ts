// The sentences that every report shares. Server names and problems hold remote text, which the caller escapes.
import { groupBy } from '../../base/memo.ts';
import { listOf } from '../../base/quote.ts';
import { plural } from '../../base/text.ts';
import { listNames, usageSummary } from '../../drift/describe.ts';
import { worstFirst } from '../../drift/model/severity.ts';
import { EXIT, type ExitStatus, overallExit } from '../exit-status.ts';
import type { GateResult } from '../gate/comparison.ts';
import { failsBySeverity, type GateRules, type JudgedServer } from '../gate/judge.ts';
import type { Suggestion } from '../gate/suggest.ts';
import { countByLabel } from './entries.ts';

export interface Advice extends Suggestion {
  purpose: string;
}

export interface Report {
  command: 'diff' | 'verify';
  servers: JudgedServer[];
  rules: GateRules;
  /** The file in the repository that annotations belong to. */
  file?: string;
  advice?: Advice;
}

const PROBLEM_NAMES: Record<string, string> = {
  skipped: 'not checked',
  not_checked: 'not checked',
  not_locked: 'not locked',
};

export function describeProblem({ status, problem, optional }: GateResult): string {
  if (!problem) return '';
  const state = status && status !== 'up' && status !== problem.code ? `${status}, ` : '';
  const name = PROBLEM_NAMES[problem.code] ?? `${state}${problem.code}`;
  return `${name}: ${problem.message}${optional ? ' (optional, so ignored)' : ''}`;
}

/** What the server said about its problem, and the calls that failed. */
export function problemDetails({ problem, calls = [] }: GateResult): string[] {
  const failed = calls.filter(({ ok }) => !ok).map(({ name, message }) => `call ${name}: ${message}`);
  return failed.length > 0 || !problem?.detail ? failed : [`The server said: ${problem.detail}`];
}

function describeChanges({ drift, failing, passing, notes }: JudgedServer): string {
  if (!drift) return '';
  if (failing.length > 0) return countByLabel(failing) + (passing.length > 0 ? ` (and ${passing.length} passing)` : '');
  return countByLabel(passing) || (notes.length > 0 ? 'no changes in what was compared' : 'no changes');
}

/** What follows a server's name on its one line. */
export function headlineOf(server: JudgedServer): string {
  const { calls = [], drift } = server;
  const passed = calls.filter(({ ok }) => ok).length;
  const callCount = passed === calls.length ? plural(passed, 'call') : `${passed} of ${plural(calls.length, 'call')}`;
  const facts = [describeChanges(server), calls.length > 0 && `${callCount} passed`, describeProblem(server)];
  const headline = facts.filter(Boolean).join('; ');
  const usage = drift && usageSummary(drift);
  return usage ? `${headline.replace(/\.$/, '')}. ${usage}` : headline;
}

export type Mark = 'failed' | 'warning' | 'skipped' | 'passed';

export function markOf({ exit, problem }: JudgedServer): Mark {
  if (exit !== EXIT.ok) return 'failed';
  if (!problem) return 'passed';
  return problem.code === 'skipped' ? 'skipped' : 'warning';
}

/** Each note once, after the names of the servers that it concerns if there are several servers. */
export function notesOf(servers: GateResult[]): string[] {
  const pairs = servers.flatMap(({ name, notes }) => notes.map((note) => ({ name, note })));
  return Array.from(
    groupBy(pairs, ({ note }) => note),
    ([note, concerned]) => {
      const names = concerned.map(({ name }) => name);
      return servers.length > 1 ? `${listNames(names, 10, String)}: ${note}` : note;
    },
  );
}

export const exitOfReport = ({ servers }: Report): ExitStatus => overallExit(servers.map(({ exit }) => exit));

const failsForText = ({ servers, rules }: Report): boolean =>
  servers.some(({ failing }) => failing.some((change) => !failsBySeverity(change, rules)));

const serversAre = (count: number, state: string): string[] =>
  count > 0 ? [`${plural(count, 'server')} ${count === 1 ? 'is' : 'are'} ${state}`] : [];

/** The outcome in a sentence or two. It holds no text from a server, so it needs no escaping. */
export function verdictOf(report: Report): string {
  const { servers, rules } = report;
  const count = (test: (server: JudgedServer) => unknown): number => servers.filter(test).length;
  if (exitOfReport(report) === EXIT.ok) {
    const unchecked = count(({ drift }) => !drift);
    const caveat = unchecked > 0 ? `, with ${plural(unchecked, 'server')} of ${servers.length} not checked` : '';
    return `Passed${caveat}${count(({ passing }) => passing.length) ? `: no change fails the gate` : ''}.`;
  }
  const unlocked = count(({ problem }) => problem?.code === 'not_locked');
  const unhealthy = count(({ problem, optional }) => problem?.exit && !optional) - unlocked;
  const severe = servers.flatMap(({ failing }) => failing.filter((change) => failsBySeverity(change, rules)));
  const severities = [...new Set(severe.sort(worstFirst).map(({ severity }) => severity))];
  const causes = [
    ...(severe.length > 0 ? [`there are ${listOf(severities, 'and')} changes`] : []),
    ...(failsForText(report) ? ['text that reaches the model has changed, and needs review'] : []),
    ...serversAre(unlocked, 'not locked'),
    ...serversAre(unhealthy, 'unhealthy or not checked'),
  ];
  return `Failed: ${causes.join('; ')}.${exitOfReport(report) === EXIT.gateFailed ? '' : ' This is not drift.'}`;
}

/** The sentences between the verdict and the suggested command. */
export function hintsOf(report: Report): string[] {
  const unset = Array.from(report.advice?.unset ?? [], ([variable, meaning]) => `${variable} to the ${meaning}`);
  return [
    ...(failsForText(report) ? ['To let text changes pass, add --allow-text-changes or --fail-on breaking.'] : []),
    ...(unset.length > 0 ? [`Secrets are not printed, so before the next command, set ${unset.join(', and ')}.`] : []),
  ];
}
