import type { Failure, Refusal } from './failure.ts';
import type { ProbeState } from './probe-state.ts';
import type { CheckError } from './result.ts';

// Turns the failure of a check into its `error`: which step failed and, for the owner, what the server said.

/** What a refusal says. Of an HTML page, that is its title. */
export function wordsOf({ rpc, serverMessage }: Refusal): string {
  if (!rpc && /^\s*</.test(serverMessage)) return /<title>([^<]*)/i.exec(serverMessage)?.[1] ?? '';
  return typeof rpc?.data === 'string' ? `${serverMessage}: ${rpc.data}` : serverMessage;
}

/** The line of a process's standard error that names an exception, or else its last line. */
function causeIn(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => line.trim() !== '');
  return lines.findLast((line) => /^[\w.]*(?:error|exception|panic|fatal)\b.*[:!]/i.test(line)) ?? lines.at(-1) ?? '';
}

/** Names the step where the message does not. A server that has answered nothing failed at no step in particular. */
function stepSentence(state: ProbeState, { code, message }: Failure): string {
  const { step, olderEra, transport, evidence } = state;
  if (!step || state.listEndedAt !== null) return '';
  const hasAnswered = transport !== null || (evidence.eras.stateless ?? 'silent') !== 'silent';
  const isUnanswered = (code === 'timeout' || code === 'connection_error') && (hasAnswered || olderEra);
  const named = isUnanswered && !message.includes(step) ? ` The step that failed was ${step}.` : '';
  const isOlder = olderEra && !state.findings.has('modern-list-fails');
  return isOlder ? `${named} This was in the older handshake, which the server offers beside 2026-07-28.` : named;
}

export function errorOf(state: ProbeState, failure: Failure): CheckError {
  const error = { code: failure.code, message: failure.message + stepSentence(state, failure) };
  if (!state.settings.errorDetail) return error;
  const { refusal, detail } = failure.details;
  const words = refusal ? wordsOf(refusal) : state.listEndedAt === null ? causeIn(state.stderr) : '';
  const shown = detail ?? state.excerpt(words);
  return shown === '' ? error : { ...error, detail: shown };
}
