import { parseDuration } from '../../base/duration.ts';
import { isObject, type Json, type JsonObject, member } from '../../base/json.ts';
import { truncate } from '../../base/text.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { NetError } from '../../net/errors.ts';
import { wordsOf } from '../error-detail.ts';
import { Failure, Refusal } from '../failure.ts';
import { formatNames } from '../findings/catalogue.ts';
import type { CallOutput } from '../observation.ts';
import { requestFailure } from '../optional-parts.ts';
import type { Listing, ProbeState } from '../probe-state.ts';
import { finalFailure } from '../refusals.ts';
import type { CallResult } from '../result.ts';
import type { Link, Session } from '../transports/channel.ts';
import { calledTools } from './called-tools.ts';
import { type Answer, answerOf, Judge, jsonValuesOf } from './expectation.ts';
import { withCallNames } from './names.ts';
import type { Call } from './schema.ts';
import { methodOf, sendCall, timeForCalls } from './send.ts';

// Makes the calls that the owner wrote down. It is loaded only for a check that has some.

export interface CallsOutcome {
  results: CallResult[];
  outputs: (CallOutput | null)[];
  /** Null if every call passed. */
  failure: Failure | null;
}

/** Errors about the request's framing or our capabilities. The call itself was never looked at, so they are no refusal. */
const PROTOCOL_ERRORS = [-32020, -32021, -32022];

/** Why a call may not be sent, or null. `tools` are all that have its name, since a server may list one twice. */
function reasonNotToSend(state: ProbeState, link: Link, call: Call, tools: Tool[]): string | null {
  if (link.hasLeftOrigin?.()) return 'the URL redirects to another origin. Check that URL instead';
  if (timeForCalls(state) <= 0) return "the check's timeout was used up";
  if (call.tool === undefined) return null;
  if (tools.length === 0) return 'the server does not list this tool';
  const isReadOnly = tools.every((tool) => member(tool.annotations, 'readOnlyHint') === true);
  if (isReadOnly || call.allow_side_effects) return null;
  return 'the tool does not declare readOnlyHint: true, and side effects are not allowed for this call';
}

function stringsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

const MAX_OUTPUT_LENGTH = 4096;

function outputOf(answer: Answer): CallOutput {
  const { texts } = answer;
  const json = jsonValuesOf(answer)?.[0];
  return {
    text: texts.length > 0 ? truncate(texts.join('\n'), MAX_OUTPUT_LENGTH) : null,
    json: json !== undefined && JSON.stringify(json).length <= MAX_OUTPUT_LENGTH ? json : undefined,
  };
}

function unfinished({ resultType = 'complete', inputRequests }: JsonObject): string | null {
  if (resultType === 'complete') return null;
  if (resultType !== 'input_required')
    return 'The server did not finish the call, but answered with a task or the like';
  const methods = Object.values(isObject(inputRequests) ? inputRequests : {}).map((each) => member(each, 'method'));
  const asked = methods.filter((method) => typeof method === 'string');
  return `The server asked for more input${asked.length > 0 ? ` (${formatNames(asked)})` : ''}, which a check cannot give`;
}

class CallRunner {
  /** The failure of a call that was throttled or met a bot challenge, which says nothing about the server. */
  blocked: Failure | null = null;
  readonly outputs = new Map<CallResult, CallOutput>();
  readonly inconclusive = new Set<CallResult>();

  constructor(
    private readonly state: ProbeState,
    private readonly link: Link,
    private readonly session: Session,
    private readonly tools: Tool[],
  ) {}

  async run(call: Call & { name: string }): Promise<CallResult> {
    const { state } = this;
    const tools = this.tools.filter(({ name }) => name === call.tool);
    const reason = this.blocked
      ? 'the server turned an earlier call away'
      : reasonNotToSend(state, this.link, call, tools);
    const result: CallResult = { name: call.name, ok: false, latencyMs: null, message: `Not sent: ${reason}.` };
    if (!reason) {
      const startedAt = state.deadline.elapsed();
      const answer = await this.getAnswer(call, tools[0]);
      result.latencyMs = Math.round(state.deadline.elapsed() - startedAt);
      if (typeof answer !== 'string' && state.settings.keepCallOutputs) this.outputs.set(result, outputOf(answer));
      const fault = typeof answer === 'string' ? answer : this.judge(call, tools[0], answer, result.latencyMs);
      result.ok = fault === null;
      result.message = fault && (/[.!?]"?$/.test(fault) ? fault : `${fault}.`);
    }
    if (this.blocked) this.inconclusive.add(result);
    return result;
  }

  /** Servers echo arguments, which are kept like secrets. */
  private excerpt(call: Call, text: string): string {
    const query = call.resource?.split('?')[1];
    return this.state.excerpt(text, [...stringsIn(call.arguments), ...(query ? [query] : [])]);
  }

  /** A string says why there is no answer to judge. */
  private async getAnswer(call: Call, tool: Tool | undefined): Promise<Answer | string> {
    this.state.inputRequest = null;
    try {
      const result = await sendCall(this.state, this.session, call, tool);
      if (!result)
        return `No result came within the check's timeout of ${this.state.timeoutMs / 1000} s, so the call was cancelled`;
      const malformed = (): string => `The result is malformed: ${this.excerpt(call, JSON.stringify(result))}`;
      return unfinished(result) ?? answerOf(call, result) ?? malformed();
    } catch (error) {
      return this.answerInError(call, error);
    }
  }

  private answerInError(call: Call, error: unknown): Answer | string {
    if (!(error instanceof Refusal)) {
      const failure = requestFailure(error, methodOf(call));
      return failure instanceof NetError ? `The call broke off. ${failure.message}` : failure.message;
    }
    const final = finalFailure(error);
    if (final?.details.status === 'inconclusive') this.blocked = final;
    const { rpc, http } = error;
    const status = http?.status ?? 200;
    const isLostSession = status === 404 && this.session.channel.hasSession;
    if (rpc && !final && status < 500 && !isLostSession && !PROTOCOL_ERRORS.includes(rpc.code ?? 0)) {
      return {
        refusal: `The server answered with JSON-RPC error ${rpc.code ?? 'without a code'}`,
        texts: [wordsOf(error)],
      };
    }
    const words = this.excerpt(call, wordsOf(error));
    const what = status >= 300 ? `HTTP ${status}` : rpc ? `JSON-RPC error ${rpc.code}` : 'no valid JSON-RPC reply';
    return `${methodOf(call)} got ${what}${words === '' ? '' : `: "${words}"`}`;
  }

  private judge(call: Call, tool: Tool | undefined, answer: Answer, latencyMs: number): string | null {
    const { expect = {} } = call;
    const fault = new Judge(answer, (text) => this.excerpt(call, text)).fault(expect, tool?.outputSchema);
    const { inputRequest } = this.state;
    // After we decline, a tool may report that as an ordinary result. Only its content can show that it did the work.
    const provesWork = (expect.contains ?? expect.json ?? expect.schema) !== undefined;
    if (inputRequest && (fault || !provesWork)) {
      return `The server asked for more input ("${inputRequest}"), which a check cannot give${fault ? `. ${fault}` : ''}`;
    }
    const limitMs = expect.within === undefined ? Infinity : parseDuration(expect.within, 'ms');
    return (
      fault ?? (latencyMs > limitMs ? `Expected a result within ${limitMs} ms, but it took ${latencyMs} ms` : null)
    );
  }
}

/** Makes each call at most once, in order, in the session that gave `listing`. */
export async function runCalls(
  state: ProbeState,
  link: Link,
  session: Session,
  calls: readonly Call[],
  listing: Listing | null,
): Promise<CallsOutcome> {
  const runner = new CallRunner(state, link, session, listing ? calledTools(listing, calls) : []);
  const results: CallResult[] = [];
  state.resetLimits();
  for (const call of withCallNames(calls)) results.push(await runner.run(call));

  const outputs = results.map((result) => runner.outputs.get(result) ?? null);
  const failed = results.filter((result) => !result.ok && !runner.inconclusive.has(result));
  const [first] = failed;
  if (!first) return { results, outputs, failure: runner.blocked };
  // The message may be shown to anyone, so only the detail quotes the server.
  const message = `The ${failed.length === 1 ? 'call' : 'calls'} ${formatNames(failed.map(({ name }) => name))} failed.`;
  return { results, outputs, failure: new Failure('mcp_call_failed', message, { detail: first.message as string }) };
}
