import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { limitExceeded } from '../../net/errors.ts';
import type { Exchange } from '../../net/exchange.ts';
import { MAX_STREAM_LINES } from '../limits.ts';
import type { ProbeState } from '../probe-state.ts';

const MAX_IDLE_MS = 2000;

function hasCompleteData(state: ProbeState, event: EventSourceMessage): boolean {
  return event.event === 'endpoint' || state.json.parse(event.data) !== undefined;
}

/**
 * Passes events to `onEvent` until the stream ends or it returns true. An event that lacks only its closing blank line
 * is passed too, with a finding, once the stream has ended or gone idle.
 */
export function readEvents(
  state: ProbeState,
  reply: Exchange,
  onEvent: (event: EventSourceMessage) => boolean,
  onRetry?: (ms: number) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const decoder = new TextDecoder();
    let done = false;
    let lines = 0;
    /** Everything since the start of the chunk that held the last blank line. */
    let tail = '';
    let cancelIdleTimer = (): void => {};
    const parser = createParser({
      onRetry,
      onEvent(event) {
        done ||= onEvent(event);
      },
    });

    const flushUnterminated = (): void => {
      const events: EventSourceMessage[] = [];
      const scratch = createParser({ onEvent: (event) => events.push(event) });
      scratch.feed(tail);
      events.length = 0;
      scratch.feed('\n\n');
      const [event] = events;
      if (!event || !hasCompleteData(state, event)) return;
      state.addFinding('sse-event-unterminated');
      tail = '';
      parser.reset();
      done = onEvent(event);
    };
    const onIdle = (): void => {
      try {
        flushUnterminated();
      } catch (error) {
        reject(error);
        done = true;
      }
      if (done) reply.abort(null);
    };

    reply
      .read((chunk) => {
        cancelIdleTimer();
        const text = decoder.decode(chunk, { stream: true });
        lines += text.match(/\r\n?|\n/g)?.length ?? 0;
        if (lines > MAX_STREAM_LINES) throw limitExceeded('500,000 lines in an event stream');
        parser.feed(text);
        if (done) return true;
        tail = /\n\r?\n/.test(text) ? text : tail + text;
        if (!/\n\r?\n$/.test(text.slice(-3)))
          cancelIdleTimer = state.deadline.after(Math.min(MAX_IDLE_MS, state.timeoutMs / 5), onIdle);
        return false;
      })
      .then(() => done || flushUnterminated())
      .finally(() => cancelIdleTimer())
      .then(() => resolve(), reject);
  });
}
