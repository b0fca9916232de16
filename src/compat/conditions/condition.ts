import type { Tool } from '../../drift/tool-list.ts';
import { FINDINGS, type FindingId } from '../../probe/findings/catalogue.ts';
import type { ToolTest } from '../tool-search.ts';
import type { View } from '../view.ts';

/** Where a condition holds. */
export interface Hit {
  tools?: readonly string[];
  document?: string;
  /** A further sentence. */
  detail?: string;
}

/** Something about a server that matters to some client. */
export interface Condition {
  /** A client with a rule on a topic has said all that is known of it. */
  topic: string;
  problem: string;
  fix: string;
  /** It is about where the server stands today, so short of a failure it yields to all that is about the server itself. */
  incidental?: boolean;
  /** What `find` needs the tools to have been put to. */
  test?: ToolTest;
  find(view: View): Hit | boolean | null | undefined;
}

export function condition(topic: string, problem: string, fix: string, find: Condition['find']): Condition {
  return { topic, problem, fix, find };
}

/** A finding of the check, where `applies` says that this client meets it. */
export function found(id: FindingId, applies: Condition['find'] = () => true): Condition {
  const [, message, fix] = FINDINGS[id];
  return condition(id, message, fix, (view) => view.has(id) && applies(view));
}

export const naming = (tools: readonly Tool[]): Hit | null =>
  tools.length > 0 ? { tools: tools.map(({ name }) => name) } : null;

/** A fault of single tools. */
export function toolsWhere(topic: string, problem: string, fix: string, test: ToolTest): Condition {
  return { topic, problem, fix, test, find: ({ failing }) => naming(failing(test)) };
}

/** Narrows a condition, and keeps its words. */
export function onlyIf(applies: (view: View) => boolean, base: Condition): Condition {
  return { ...base, find: (view) => applies(view) && base.find(view) };
}

export const inHandshake = (base: Condition): Condition => onlyIf(({ era }) => era === 'handshake', base);
export const inStateless = (base: Condition): Condition => onlyIf(({ era }) => era === 'stateless', base);
