import * as z from 'zod';
import type { ChannelType } from '../channel.ts';
import { compose, LINK_TEXT } from '../message.ts';
import { httpUrl, post, type Reply } from '../post.ts';

const address = z.strictObject({ url: httpUrl.describe('The incoming webhook') });

const ICONS = { critical: '🔴', warning: '🟠', good: '🟢' };

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const plain = (text: string): object => ({ type: 'plain_text', text: escaped(text), emoji: false });

/** Slack's error is a code in plain text, such as `channel_is_archived`. */
const readError = ({ text }: Reply): { message: unknown } => ({ message: /^\w+$/.exec(text.trim())?.[0] });

export const slack: ChannelType<z.infer<typeof address>> = {
  address,
  groups: true,
  gapMs: 1000,
  target: ({ url }) => new URL(url),
  send({ url }, alerts, context) {
    const { title, body, link, tone } = compose(alerts, { maxSize: 3000, size: (text) => escaped(text).length });
    const markup = (text: string): object => ({ type: 'mrkdwn', text, verbatim: true });
    const blocks = [
      // A header block is limited to 150 characters, which an escaped title may exceed.
      { type: 'section', text: markup(`${ICONS[tone]} *${escaped(title)}*`) },
      { type: 'section', text: plain(body) },
      { type: 'context', elements: [markup(`<${escaped(link)}|${LINK_TEXT}>`)] },
    ];
    return post(
      { url, body: JSON.stringify({ text: escaped(title), blocks, unfurl_links: false }), readError },
      context,
    );
  },
};
