import * as z from 'zod';
import type { ChannelType } from '../channel.ts';
import { compose, LINK_TEXT } from '../message.ts';
import { httpUrl, post } from '../post.ts';

const address = z.strictObject({ url: httpUrl.describe('The webhook URL') });

const COLORS = { critical: 0xd93025, warning: 0xf29900, good: 0x188038 };

export const discord: ChannelType<z.infer<typeof address>> = {
  address,
  groups: true,
  gapMs: 1000,
  target: ({ url }) => new URL(url),
  send(address, alerts, context) {
    const { title, body, link, tone } = compose(alerts, { maxSize: 4000 });
    const url = new URL(address.url);
    // Without this Discord answers before it has saved the message, and reports no failure.
    url.searchParams.set('wait', 'true');
    const embed = {
      // Nothing is markup inside a code block, and defanged text has no backtick that could end it.
      description: `\`\`\`\n${body}\n\`\`\``,
      color: COLORS[tone],
      title: LINK_TEXT,
      url: link,
    };
    const message = { content: title, embeds: [embed], allowed_mentions: { parse: [] } };
    return post({ url, body: JSON.stringify(message), waitSeconds: (reply) => reply?.retry_after }, context);
  },
};
