import type { Tool } from '../../drift/tool-list.ts';
import { FINDINGS, type FindingId } from '../../probe/findings/catalogue.ts';
import type { ToolTest } from '../tool-search.ts';
import type { ClientView } from '../view.ts';

/** Where a condition holds. */
export interface Match {
  tools?: readonly string[];
  document?: string;
  /** A further sentence. */
  detail?: string;
}

/** Something about a server that matters to some client. */
export interface Condition {
  /** Groups related conditions. A client with any rule on a topic gets no `unknown` rule for it. */
  topic: string;
  problem: string;
  fix: string;
  /**
   * It is about where the server is deployed, or how far the check got. Unless it is a failure, reasons about the server
   * itself rank above it.
   */
  incidental?: boolean;
  /** The test whose results `find` reads. It is run on every tool beforehand. */
  test?: ToolTest;
  find(view: ClientView): Match | boolean | null | undefined;
}

export function condition(topic: string, problem: string, fix: string, find: Condition['find']): Condition {
  return { topic, problem, fix, find };
}

/** A finding of the check, where `applies` says that this client meets it. */
export function fromFinding(id: FindingId, applies: Condition['find'] = () => true): Condition {
  const [, message, fix] = FINDINGS[id];
  return condition(id, message, fix, (view) => view.has(id) && applies(view));
}

export const matchTools = (tools: readonly Tool[]): Match | null =>
  tools.length > 0 ? { tools: tools.map(({ name }) => name) } : null;

/** A fault of single tools. */
export function toolsWhere(topic: string, problem: string, fix: string, test: ToolTest): Condition {
  return { topic, problem, fix, test, find: ({ failing }) => matchTools(failing(test)) };
}

/** Narrows a condition, and keeps its messages. */
export function onlyIf(applies: (view: ClientView) => boolean, base: Condition): Condition {
  return { ...base, find: (view) => applies(view) && base.find(view) };
}

export const inHandshake = (base: Condition): Condition => onlyIf(({ era }) => era === 'handshake', base);
export const inStateless = (base: Condition): Condition => onlyIf(({ era }) => era === 'stateless', base);
