import type { Finding } from '../result.ts';
import { AUTH_FINDINGS } from './authorization.ts';
import { OPENING_FINDINGS } from './openings.ts';
import { PROTOCOL_FINDINGS } from './protocol.ts';
import { REACH_FINDINGS } from './reach.ts';
import { SNAPSHOT_FINDINGS } from './snapshot.ts';
import { TOOL_FINDINGS } from './tools.ts';

export const FINDING_GROUPS = {
  'Reaching the server': REACH_FINDINGS,
  'Speaking the protocol': PROTOCOL_FINDINGS,
  'What real clients send': OPENING_FINDINGS,
  'The tool list': TOOL_FINDINGS,
  'What the server exposes': SNAPSHOT_FINDINGS,
  Authorization: AUTH_FINDINGS,
};

export const FINDINGS = {
  ...REACH_FINDINGS,
  ...PROTOCOL_FINDINGS,
  ...OPENING_FINDINGS,
  ...TOOL_FINDINGS,
  ...SNAPSHOT_FINDINGS,
  ...AUTH_FINDINGS,
};
export type FindingId = keyof typeof FINDINGS;

/** `detail` is a further sentence that says where. */
export function finding(id: FindingId, detail?: string): Finding {
  const [severity, message, fix] = FINDINGS[id];
  return { id, severity, message: detail ? `${message} ${detail}` : message, fix };
}

const SEVERITY_ORDER = { error: 0, warning: 1, info: 2 };

export const worstFindingFirst = (a: Finding, b: Finding): number =>
  SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity];

/** Shortens untrusted text and replaces its unprintable characters. */
export function label(text: string, maxLength = 200): string {
  const printable = text.slice(0, maxLength).replace(/[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu, '\ufffd');
  return text.length > maxLength ? `${printable}…` : printable;
}

const NAMES_SHOWN = 3;

export function formatNames(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => `"${label(name, 64)}"`);
  return names.length > NAMES_SHOWN ? `${shown.join(', ')} and ${names.length - NAMES_SHOWN} more` : shown.join(', ');
}
