// `--call`, and which server each call goes to.
import { InputError } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import type { CallFlags } from '../options.ts';
import { type Candidate, isTarget, type Target } from './target.ts';

const USAGE = `Write it as --call 'search={"query":"report"}'.`;

/** The arguments may be secrets, so an error never quotes them. */
function parseObject(text: string, subject: string): JsonObject {
  try {
    const value = JSON.parse(text);
    if (isObject(value)) return value;
  } catch {
    // Reported below, like any other value that is not an object.
  }
  throw new InputError(`--call: ${subject} must be a JSON object. ${USAGE}`);
}

/** Reads `[SERVER:]TOOL[=ARGUMENTS]`, or `[SERVER:]{…}` with a whole call as a monitor has it. */
function parseTypedCall(text: string, names: string[]): { server?: string; call: JsonObject } {
  const server = names.filter((name) => text.startsWith(`${name}:`)).sort((a, b) => b.length - a.length)[0];
  const rest = text.slice(server === undefined ? 0 : server.length + 1).trim();
  if (rest.startsWith('{')) return { server, call: parseObject(rest, 'a whole call') };
  const [, tool, json = '{}'] = /^([^=\s{]+)\s*(?:=(.*))?$/s.exec(rest) ?? [];
  if (!tool) throw new InputError(`--call needs a tool's name, then = and its arguments. ${USAGE}`);
  return { server, call: { tool, arguments: parseObject(json, `the arguments of ${tool}`) } };
}

/**
 * Adds the typed calls to those that a target already has. A call without a server's name goes to the only target, or
 * else to those that `isMeantFor` selects, so that its arguments cannot reach every vendor in a config.
 */
export async function withTypedCalls(
  candidates: Candidate[],
  { call: texts, allowSideEffects }: CallFlags,
  isMeantFor: (target: Target, tool: string) => boolean,
): Promise<Candidate[]> {
  if (!texts && allowSideEffects) {
    throw new InputError('--allow-side-effects needs --call. A call in a file has allow_side_effects of its own.');
  }
  if (!texts || candidates.length === 0) return candidates;
  const names = candidates.map(({ name }) => name);
  const typed = texts.map((text) => {
    const { server, call } = parseTypedCall(text, names);
    const meant = candidates.filter((candidate) => {
      if (server !== undefined) return candidate.name === server;
      return candidates.length === 1 || (isTarget(candidate) && isMeantFor(candidate, String(call.tool)));
    });
    if (meant.length === 0)
      throw new InputError(`--call: say which server to call, as SERVER:TOOL. There are: ${names.join(', ')}.`);
    const unreachable = meant.find((candidate) => !isTarget(candidate));
    if (unreachable && !isTarget(unreachable))
      throw new InputError(`--call: ${unreachable.name} is not checked: ${unreachable.reason}`);
    return { meant, call: allowSideEffects ? { ...call, allow_side_effects: true } : call };
  });
  const { parseCalls } = await import('../../probe/calls/schema.ts');
  return candidates.map((candidate) => {
    const own = typed.filter(({ meant }) => meant.includes(candidate)).map(({ call }) => call);
    if (!isTarget(candidate) || own.length === 0) return candidate;
    const calls = parseCalls([...(candidate.options.calls ?? []), ...own]);
    return { ...candidate, options: { ...candidate.options, calls } };
  });
}
