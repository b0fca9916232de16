import { getOrCreate } from '../../base/memo.ts';
import type { Exchange } from '../../net/exchange.ts';
import { droppedError } from '../../net/http-client.ts';
import type { ProbeState } from '../probe-state.ts';
import { encodeReplyTo, type Incoming, readStreamed } from './channel.ts';
import { readEvents } from './event-stream.ts';

interface Slot {
  reply: Promise<Incoming>;
  fill(reply: Incoming): void;
}

function emptySlot(): Slot {
  let fill: Slot['fill'] = () => {};
  const reply = new Promise<Incoming>((resolve) => {
    fill = resolve;
  });
  return { reply, fill };
}

/** A session's GET stream, for a server that accepts a request with 202 and sends the reply there. */
export class ReplyStream {
  private readonly slots = new Map<string, Slot>();
  private readonly ended: Promise<never>;

  constructor(state: ProbeState, stream: Exchange, replyToServer: (body: string) => void) {
    this.ended = readEvents(state, stream, ({ event = 'message', data }) => {
      const incoming = event === 'message' && data !== '' ? readStreamed(state, data, undefined) : null;
      if (incoming?.type === 'request') replyToServer(encodeReplyTo(state, incoming.message));
      if (incoming?.type === 'reply') this.slots.get(String(incoming.id))?.fill(incoming);
      return false;
    }).then(() => Promise.reject(droppedError()));
    this.ended.catch(() => {});
  }

  /** Call it before the request is sent, since the reply may overtake the 202. */
  expect(id: number | string): void {
    this.slots.set(String(id), emptySlot());
  }

  replyTo(id: number | string): Promise<Incoming> {
    return Promise.race([getOrCreate(this.slots, String(id), emptySlot).reply, this.ended]);
  }
}
