import { isObject, type JsonObject, member } from '../../base/json.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { paramsIn } from '../client.ts';
import type { ProbeState } from '../probe-state.ts';
import type { RpcRequest, Session } from '../transports/channel.ts';
import { STATELESS_REVISION } from '../vocabulary.ts';
import { mirroredHeaders } from './headers.ts';
import type { Call } from './schema.ts';

export const methodOf = ({ tool, prompt }: Call): string =>
  tool !== undefined ? 'tools/call' : prompt !== undefined ? 'prompts/get' : 'resources/read';

/** In 2025-11-25 a tool may demand to be run as a task, if its server declares that it runs tools so. */
function needsTask({ capabilities }: ProbeState, revision: string, tool: Tool | undefined): boolean {
  const runsTasks = ['tasks', 'requests', 'tools', 'call'].reduce(member, capabilities ?? undefined);
  return revision !== STATELESS_REVISION && Boolean(runsTasks) && member(tool?.execution, 'taskSupport') === 'required';
}

function requestFor(state: ProbeState, revision: string, call: Call, tool: Tool | undefined): RpcRequest {
  const name = (call.tool ?? call.prompt ?? call.resource) as string;
  const args = call.arguments ?? {};
  const params: JsonObject = call.resource === undefined ? { name, arguments: args } : { uri: name };
  if (needsTask(state, revision, tool)) params.task = { ttl: Math.ceil(state.timeoutMs) };
  return {
    method: methodOf(call),
    // Offering nothing keeps the server from asking for input that it could do without.
    params: paramsIn(revision, {}, params),
    revision,
    headers: revision === STATELESS_REVISION ? mirroredHeaders(name, tool?.inputSchema, args) : undefined,
    once: true,
  };
}

/**
 * Sends a call once and waits for its result, or for that of the task that it starts. Returns null if the check's time
 * runs out first, after cancelling the call.
 */
export async function sendCall(
  state: ProbeState,
  { channel, revision }: Session,
  call: Call,
  tool: Tool | undefined,
): Promise<JsonObject | null> {
  let taskId: string | null = null;
  const aboutTask = (method: string): RpcRequest => ({
    method,
    params: paramsIn(revision, {}, { taskId }),
    revision,
    headers: revision === STATELESS_REVISION ? mirroredHeaders(taskId as string, undefined, {}) : undefined,
  });
  const cancelTask = async (): Promise<void> => {
    const cancelling = taskId === null ? null : channel.request(aboutTask('tasks/cancel')).catch(() => {});
    if (cancelling) await state.waitUpTo(cancelling, state.cancelWaitMs);
  };

  async function exchange(): Promise<JsonObject> {
    const result = (await channel.request(requestFor(state, revision, call, tool))).result();
    const task = result.resultType === 'task' ? (result.task ?? result) : result.task;
    if (!isObject(task) || typeof task.taskId !== 'string') return result;
    taskId = task.taskId;
    // In 2026-07-28 tasks are an extension, which we do not offer.
    if (revision !== STATELESS_REVISION) return (await channel.request(aboutTask('tasks/result'))).result();
    await cancelTask();
    return result;
  }

  try {
    const result = await state.waitUpTo(exchange(), timeForCalls(state));
    if (!result) await Promise.all([channel.cancelPending(), cancelTask()]);
    return result;
  } catch (error) {
    await Promise.all([channel.cancelPending(), cancelTask()]);
    throw error;
  }
}

/** What is left of the timeout, less the time that a cancellation needs. */
export const timeForCalls = (state: ProbeState): number => state.timeLeftMs - state.cancelWaitMs;
