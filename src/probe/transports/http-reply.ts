import { decodeChunks, type Exchange } from '../../net/exchange.ts';
import { Refusal, type RefusalKind } from '../failure.ts';
import type { Run } from '../run.ts';
import { readRpcError } from './channel.ts';

const SNIPPET_BYTES = 32 * 1024;
const SNIPPET_WAIT_MS = 1000;
const JSON_OPENERS = new Set([0x7b, 0x5b]);

/** Reads just enough of a reply that is no result to say what it is. `start` is what was read of it already. */
export async function readRefusal(
  run: Run,
  reply: Exchange,
  kind: RefusalKind,
  start: Uint8Array[] = [],
): Promise<Refusal> {
  const chunks = start;
  let size = 0;
  const cancel = run.deadline.after(Math.min(SNIPPET_WAIT_MS, run.timeoutMs / 10), () => reply.abort(null));
  // The status is the answer; a body that breaks off changes nothing.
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
  run.trace?.(`< ${run.redact(text).slice(0, 2000)}`);
  const payload = reply.contentType === 'text/event-stream' ? (/^data:(.*)$/m.exec(text)?.[1] ?? '') : text;
  const rpc = readRpcError(run.json.parse(payload));
  return new Refusal(rpc ? 'rpc-error' : kind, rpc, { status: reply.status, headers: reply.headers, text });
}

/** The whole body if it starts as JSON does, whatever its label. Anything else is a refusal, and is not waited for. */
export async function readJsonBody(
  run: Run,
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
    else refusal = readRefusal(run, reply, 'not-mcp', chunks);
    return false;
  });
  if (refusal) throw await refusal;
  const hasByteOrderMark = chunks[0]?.[0] === 0xef;
  // The reply outlives this call, and through its reader it would keep the bytes.
  return { text: decodeChunks(chunks.splice(0)), hasByteOrderMark };
}
