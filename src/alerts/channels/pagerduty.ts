import * as z from 'zod';
import { member } from '../../base/json.ts';
import { truncate } from '../../base/text.ts';
import { sourceOf } from '../../health/events.ts';
import type { Alert } from '../alert.ts';
import type { ChannelType, Failure } from '../channel.ts';
import { compose, LINK_TEXT } from '../message.ts';
import { httpUrl, post, type Reply } from '../post.ts';

const EVENTS_API = 'https://events.pagerduty.com/v2/enqueue';

const address = z.strictObject({
  routing_key: z.string().trim().min(1).max(128).describe('The integration key of an Events API v2 integration'),
  url: httpUrl.optional().describe(`${EVENTS_API} by default`),
});

/** Events with one key are one alert in PagerDuty, which the last of them resolves. */
function dedupKey({ id, event }: Alert): string {
  if (event.type === 'channel.test') return id;
  return 'incident' in event.data ? event.data.incident.id : `${sourceOf(event).id}:${event.type}`;
}

/** `{ status, message, errors }`, or "Invalid routing key" in plain text. */
function readError({ text, json }: Reply): { message: unknown } {
  const parts = [member(json, 'message'), member(json, 'errors')].flat().filter((part) => typeof part === 'string');
  return { message: parts.join(': ') || /^invalid routing key/i.exec(text)?.[0] };
}

export const pagerduty: ChannelType<z.infer<typeof address>> = {
  address,
  groups: false,
  gapMs: 500,
  tracksIncidents: true,
  kinds: ['outage'],
  target: ({ url = EVENTS_API }) => new URL(url),
  async send({ routing_key, url = EVENTS_API }, alerts, context) {
    const [{ event }] = alerts;
    const { title, body, link, tone } = compose(alerts, { maxSize: 20_000 });
    const enqueue = (fields: object): Promise<Failure | null> =>
      post(
        {
          url,
          body: JSON.stringify({ routing_key, dedup_key: dedupKey(alerts[0]), ...fields }),
          secrets: [routing_key],
          readError,
        },
        context,
      );
    const resolve = (): Promise<Failure | null> => enqueue({ event_action: 'resolve' });
    const isTest = event.type === 'channel.test';
    if (tone === 'good' && !isTest) return resolve();
    const failure = await enqueue({
      event_action: 'trigger',
      payload: {
        summary: truncate(`${title}: ${body.split('\n', 1)[0]}`, 1024),
        source: isTest ? 'mcp-lookout' : sourceOf(event).host,
        severity: tone === 'good' ? 'info' : tone,
        timestamp: event.timestamp,
        custom_details: { details: body },
      },
      links: [{ href: link, text: LINK_TEXT }],
    });
    return failure ?? (isTest ? resolve() : null);
  },
};
