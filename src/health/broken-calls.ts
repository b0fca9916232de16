import { isObject, type JsonObject } from '../base/json.ts';
import { quote } from '../base/quote.ts';
import { listNames } from '../drift/describe.ts';
import type { Change, Drift, ToolDrift } from '../drift/model/drift.ts';
import type { Snapshot } from '../drift/snapshot.ts';
import { summarize } from '../drift/summary.ts';
import { findViolation } from '../drift/validate.ts';
import type { NamedCall } from './resolve-settings.ts';

// What a drift does to the calls that a monitor makes. Arguments are secrets, so no message quotes their values.

interface Problem {
  /** JSON Pointer into the tool or prompt. */
  path: string;
  reason: string;
}

function toolProblem({ arguments: given = {}, allow_side_effects }: NamedCall, tool: JsonObject): Problem | null {
  const violation = findViolation(tool.inputSchema, given);
  if (violation && violation !== 'undecided') {
    return { path: '/inputSchema', reason: `${violation.path.slice(1) || 'its arguments'} ${violation.message}` };
  }
  const isReadOnly = isObject(tool.annotations) && tool.annotations.readOnlyHint === true;
  if (isReadOnly || allow_side_effects) return null;
  return { path: '/annotations/readOnlyHint', reason: 'the tool is no longer declared read-only, so it is not called' };
}

function promptProblem({ arguments: given = {} }: NamedCall, prompt: JsonObject): Problem | null {
  const declared = Array.isArray(prompt.arguments) ? prompt.arguments.filter(isObject) : [];
  const missing = declared.find(({ name, required }) => required === true && !Object.hasOwn(given, String(name)));
  return missing ? { path: '/arguments', reason: `it lacks the argument ${quote(String(missing.name))}` } : null;
}

/** A problem that the call has with the new tool or prompt, and did not have with the old one. */
function newProblem(call: NamedCall, before: Snapshot, after: Snapshot): Problem | null {
  const [problemWith, part] = call.tool ? [toolProblem, 'tools' as const] : [promptProblem, 'prompts' as const];
  const [old, now] = [before, after].map((snapshot) => {
    const entry = snapshot[part]?.find(({ name }) => name === (call.tool ?? call.prompt));
    return entry ? problemWith(call, entry) : null;
  });
  return now && now.reason !== old?.reason ? now : null;
}

/** Adds a breaking change to each tool or prompt that no longer takes a configured call. */
export function withBrokenCalls(drift: Drift, calls: readonly NamedCall[], before: Snapshot, after: Snapshot): Drift {
  const mark = (target: 'tool' | 'prompt') => (item: ToolDrift) => {
    const changes = calls.flatMap((call): Change[] => {
      const problem = call[target] === item.name && newProblem(call, before, after);
      if (!problem) return [];
      const message = `breaks the monitor's call ${quote(call.name)}: ${problem.reason}`;
      return [{ rule: 'monitor-call-broken', severity: 'breaking', path: problem.path, message }];
    });
    return changes.length > 0
      ? { ...item, severity: 'breaking' as const, changes: [...changes, ...item.changes] }
      : item;
  };
  const prompts = { ...drift.prompts, modified: drift.prompts.modified.map(mark('prompt')) };
  return summarize({ ...drift, modified: drift.modified.map(mark('tool')), prompts });
}

/** The sentence that names the calls which a drift from `withBrokenCalls` breaks, if there are any. */
export function brokenCallsRemark(drift: Drift, calls: readonly NamedCall[]): string[] {
  const broken = calls.filter(({ name, tool, prompt, resource }) => {
    const { removed, modified } = tool ? drift : prompt ? drift.prompts : drift.resources;
    const target = tool ?? prompt ?? resource ?? '';
    const changes = modified.find((item) => item.name === target)?.changes ?? [];
    const namesCall = ({ rule, message }: Change): boolean =>
      rule === 'monitor-call-broken' && message.includes(`call ${quote(name)}:`);
    return removed.includes(target) || changes.some(namesCall);
  });
  if (broken.length === 0) return [];
  const names = broken.map(({ name }) => name);
  return [`This breaks the monitor's ${names.length > 1 ? 'calls' : 'call'} ${listNames(names, 3, String)}.`];
}
