import * as z from 'zod';
import { member } from '../../base/json.ts';
import { byteLength } from '../../base/text.ts';
import type { ChannelType } from '../channel.ts';
import { compose, LINK_TEXT } from '../message.ts';
import { httpUrl, post, type Reply } from '../post.ts';

const address = z.strictObject({ url: httpUrl.describe("The workflow's webhook URL") });

const COLORS = { critical: 'attention', warning: 'warning', good: 'good' };

// Teams documents no escaping, so what opens a tag, an entity or a card's own date function is swapped for a lookalike.
const withoutMarkup = (text: string): string =>
  text
    .replace(/<(?=[a-z/!])/gi, '‹')
    .replace(/&(?=#?\w+;)/g, '＆')
    .replaceAll('{{', '{ {');

/** A single line break would be dropped, so each line is a block of its own. */
const blocks = (text: string): object[] =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => ({ type: 'TextBlock', text: withoutMarkup(line), wrap: true, spacing: 'small' }));

/** A workflow's error is `{ error: { code, message } }`. */
function readError({ json }: Reply): { message: unknown } {
  const parts = ['code', 'message'].map((key) => member(member(json, 'error'), key));
  return { message: parts.filter((part) => typeof part === 'string').join(': ') };
}

/** A connector answers 200 even when Teams refused the message. */
const statusInBody = (text: string): number =>
  Number(/Microsoft Teams endpoint returned HTTP error (\d{3})/.exec(text)?.[1]);

export const teams: ChannelType<z.infer<typeof address>> = {
  address,
  groups: true,
  gapMs: 250,
  target: ({ url }) => new URL(url),
  send({ url }, alerts, context) {
    const size = (text: string): number => byteLength(JSON.stringify(blocks(text)));
    const { title, body, link, tone } = compose(alerts, { maxSize: 20_000, size });
    const heading = {
      type: 'TextBlock',
      text: withoutMarkup(title),
      wrap: true,
      weight: 'bolder',
      color: COLORS[tone],
    };
    const content = {
      type: 'AdaptiveCard',
      version: '1.2',
      body: [heading, ...blocks(body)],
      actions: [{ type: 'Action.OpenUrl', title: LINK_TEXT, url: link }],
    };
    const attachments = [{ contentType: 'application/vnd.microsoft.card.adaptive', content }];
    return post({ url, body: JSON.stringify({ type: 'message', attachments }), readError, statusInBody }, context);
  },
};
