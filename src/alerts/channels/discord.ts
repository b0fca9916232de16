import * as z from 'zod';
import { isObject, member } from '../../base/json.ts';
import type { ChannelType } from '../channel.ts';
import { compose, LINK_TEXT } from '../message.ts';
import { httpUrl, post, type Reply } from '../post.ts';

const address = z.strictObject({ url: httpUrl.describe('The webhook URL') });

const COLORS = { critical: 0xd93025, warning: 0xf29900, good: 0x188038 };

/** `{ code, message, errors }`. A refused embed may also be reported as just `{ "embeds": ["0"] }`. */
function readError({ json }: Reply): { message: unknown; waitSeconds: unknown } {
  const [message, code, errors] = ['message', 'code', 'errors'].map((key) => member(json, key));
  const fields = isObject(errors) && `in ${Object.keys(errors).join(', ')}`;
  const full = typeof message === 'string' && [message, fields, code && `(code ${code})`].filter(Boolean).join(' ');
  return {
    message: full || (member(json, 'embeds') && 'Invalid embeds'),
    waitSeconds: member(json, 'retry_after'),
  };
}

/** Discord refuses the whole message if an embed links to a host without a dot, such as `lookout` or `localhost`. */
const isLinkable = (link: string): boolean => /\.[^.]/.test(new URL(link).hostname);

export const discord: ChannelType<z.infer<typeof address>> = {
  address,
  groups: true,
  gapMs: 1000,
  target: ({ url }) => new URL(url),
  send(address, alerts, context) {
    const { title, body, link, tone } = compose(alerts, { maxSize: 3900 - alerts[0].link.length });
    const url = new URL(address.url);
    // Without this Discord answers before it has saved the message, and reports no failure.
    url.searchParams.set('wait', 'true');
    const embed = {
      // Nothing is markup inside a code block, and defanged text has no backtick that could end it.
      description: `\`\`\`\n${body}\n\`\`\`${isLinkable(link) ? '' : `\n${link}`}`,
      color: COLORS[tone],
      ...(isLinkable(link) && { title: LINK_TEXT, url: link }),
    };
    const message = { content: title, embeds: [embed], allowed_mentions: { parse: [] } };
    return post({ url, body: JSON.stringify(message), readError }, context);
  },
};
