import { decodeChunks, type Exchange } from '../../net/exchange.ts';
import { Refusal, type RefusalKind } from '../failure.ts';
import type { ProbeState } from '../probe-state.ts';
import { readRpcError } from './channel.ts';

const SNIPPET_BYTES = 32 * 1024;
const SNIPPET_WAIT_MS = 1000;
const JSON_OPENERS = new Set([0x7b, 0x5b]);

/** Reads just enough of a reply that is no result to say what it is. `start` is what was read of it already. */
export async function readRefusal(
  state: ProbeState,
  reply: Exchange,
  kind: RefusalKind,
  start: Uint8Array[] = [],
): Promise<Refusal> {
  const chunks = start;
  let size = 0;
  const cancel = state.deadline.after(Math.min(SNIPPET_WAIT_MS, state.timeoutMs / 10), () => reply.abort(null));
  // The status decides the outcome, so a body that breaks off is not an error.
  await reply
    .read((chunk) => {
      chunks.push(chunk);
      size += chunk.length;
      return size > SNIPPET_BYTES;
    })
    .catch(() => {});
  cancel();
  reply.abort(null);

  const text = decodeChunks(chunks).slice(0, SNIPPET_BYTES);
  state.trace?.(`< ${state.redact(text).slice(0, 2000)}`);
  const payload = reply.contentType === 'text/event-stream' ? (/^data:(.*)$/m.exec(text)?.[1] ?? '') : text;
  const rpc = readRpcError(state.json.parse(payload));
  return new Refusal(rpc ? 'rpc-error' : kind, rpc, { status: reply.status, headers: reply.headers, text });
}

/**
 * Reads the whole body if it starts like JSON, whatever its Content-Type. Otherwise throws a `Refusal` without reading
 * it all.
 */
export async function readJsonBody(
  state: ProbeState,
  reply: Exchange,
  onStart: (chunk: Uint8Array) => void,
): Promise<{ text: string; hasByteOrderMark: boolean }> {
  const chunks: Uint8Array[] = [];
  let opener: number | undefined;
  let refusal: Promise<Refusal> | undefined;
  await reply.read((chunk) => {
    chunks.push(chunk);
    if (opener !== undefined) return false;
    // Skips white space and the bytes of a byte order mark.
    opener = chunk.find((byte) => byte > 0x20 && byte < 0x80);
    if (opener === undefined) return false;
    if (JSON_OPENERS.has(opener)) onStart(chunk);
    else refusal = readRefusal(state, reply, 'not-mcp', chunks);
    return false;
  });
  if (refusal) throw await refusal;
  const hasByteOrderMark = chunks[0]?.[0] === 0xef;
  // Empty `chunks`: the reply outlives this call, and its read callback would keep them in memory.
  return { text: decodeChunks(chunks.splice(0)), hasByteOrderMark };
}
