// Puts what recorded calls say about a drift into words. No recorded value is ever part of them.
import { plural } from '../base/text.ts';
import type { Drift, ToolUsage } from './model/drift.ts';

const format = (count: number): string => count.toLocaleString('en-US');
const recordedCalls = (count: number): string => plural(count, 'recorded call', format);

/** Such as "breaks 3 of 9 recorded calls: calls.jsonl:12 (mode), …". Undefined if no call is affected. */
export function usageNote({ calls, broken, unchecked, examples }: ToolUsage): string | undefined {
  const places = examples.map(({ file, line, parameter }) => `${file}:${line}${parameter ? ` (${parameter})` : ''}`);
  const more = broken > places.length ? ` and ${format(broken - places.length)} more` : '';
  const notes = [
    broken > 0 && `breaks ${format(broken)} of ${recordedCalls(calls)}: ${places.join(', ')}${more}`,
    unchecked > 0 && `the arguments of ${recordedCalls(unchecked)} are missing or could not be validated`,
  ];
  return notes.filter(Boolean).join('; ') || undefined;
}

/** One sentence on a server's recorded calls, or undefined if the drift was not held against any. */
export function usageSummary({ usage }: Drift): string | undefined {
  if (!usage) return undefined;
  if (usage.calls === 0) return 'No recorded call is to this server, so every break counts.';
  const unchecked = usage.tools.reduce((sum, tool) => sum + tool.unchecked, 0);
  const caveat = unchecked > 0 ? `, and ${format(unchecked)} could not be checked` : '';
  return `This breaks ${usage.broken === 0 ? 'none' : format(usage.broken)} of your ${recordedCalls(usage.calls)}${caveat}.`;
}
