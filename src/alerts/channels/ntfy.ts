import * as z from 'zod';
import { member } from '../../base/json.ts';
import { byteLength } from '../../base/text.ts';
import type { ChannelType } from '../channel.ts';
import { compose } from '../message.ts';
import { httpUrl, post } from '../post.ts';

const SERVER = 'https://ntfy.sh';

const TOPIC = /^[\w-]{1,64}$/;

const keys = z.strictObject({
  topic: z
    .string()
    .regex(TOPIC, 'must be up to 64 letters, digits, - and _')
    .optional()
    .describe('Required, unless `url` ends in it'),
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,256}$/, 'must be an access token such as tk_…')
    .optional()
    .describe('For a topic that is protected'),
  url: httpUrl.optional().describe(`The server; ${SERVER} by default`),
});

function topicOf({ topic, url = SERVER }: z.infer<typeof keys>): string {
  return topic ?? /([^/]*)\/?$/.exec(new URL(url).pathname)?.[1] ?? '';
}

const STYLES = {
  critical: { priority: 4, tags: ['red_circle'] },
  warning: { priority: 3, tags: ['warning'] },
  good: { priority: 3, tags: ['green_circle'] },
};

export const ntfy: ChannelType<z.infer<typeof keys>> = {
  address: keys,
  fieldErrors: (address) => (TOPIC.test(topicOf(address)) ? null : { topic: 'is required, unless url ends in it' }),
  groups: true,
  gapMs: 5000,
  target: ({ url = SERVER }) => new URL(url),
  send(address, alerts, context) {
    const { token, url = SERVER } = address;
    const topic = topicOf(address);
    // Counted as JSON, since the server also limits the whole request to twice the 4,096 bytes of a message.
    const { title, body, link, tone } = compose(alerts, {
      maxSize: 4000,
      size: (text) => byteLength(JSON.stringify(text)),
    });
    const root = new URL(url);
    // Posted to the topic's own URL, the JSON itself would be shown as the message.
    root.pathname = root.pathname.replace(new RegExp(`/${topic}/?$`), '/');
    const message = { topic, title, message: body, ...STYLES[tone], click: link };
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    return post(
      {
        url: root,
        body: JSON.stringify(message),
        headers,
        secrets: [token],
        readError: ({ json }) => ({ message: member(json, 'error') }),
      },
      context,
    );
  },
};
