import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { limitExceeded } from '../../net/errors.ts';
import type { Exchange } from '../../net/exchange.ts';
import { MAX_STREAM_LINES } from '../limits.ts';
import type { Run } from '../run.ts';

const MAX_QUIET_MS = 2000;

function isWhole(run: Run, event: EventSourceMessage): boolean {
  return event.event === 'endpoint' || run.json.parse(event.data) !== undefined;
}

/**
 * Hands over events until the stream ends or `onEvent` returns true. An event that lacks only its closing blank line is
 * handed over too, with a finding, once the stream has ended or fallen quiet.
 */
export function readEvents(
  run: Run,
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
    let cancelQuiet = (): void => {};
    const parser = createParser({
      onRetry,
      onEvent(event) {
        done ||= onEvent(event);
      },
    });

    const rescue = (): void => {
      const events: EventSourceMessage[] = [];
      const scratch = createParser({ onEvent: (event) => events.push(event) });
      scratch.feed(tail);
      events.length = 0;
      scratch.feed('\n\n');
      const [event] = events;
      if (!event || !isWhole(run, event)) return;
      run.note('sse-event-unterminated');
      tail = '';
      parser.reset();
      done = onEvent(event);
    };
    const onQuiet = (): void => {
      try {
        rescue();
      } catch (error) {
        reject(error);
        done = true;
      }
      if (done) reply.abort(null);
    };

    reply
      .read((chunk) => {
        cancelQuiet();
        const text = decoder.decode(chunk, { stream: true });
        lines += text.match(/\r\n?|\n/g)?.length ?? 0;
        if (lines > MAX_STREAM_LINES) throw limitExceeded('500,000 lines in an event stream');
        parser.feed(text);
        if (done) return true;
        tail = /\n\r?\n/.test(text) ? text : tail + text;
        if (!/\n\r?\n$/.test(text.slice(-3)))
          cancelQuiet = run.deadline.after(Math.min(MAX_QUIET_MS, run.timeoutMs / 5), onQuiet);
        return false;
      })
      .then(() => done || rescue())
      .finally(() => cancelQuiet())
      .then(() => resolve(), reject);
  });
}
