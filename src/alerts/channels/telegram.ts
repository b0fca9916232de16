import * as z from 'zod';
import { member } from '../../base/json.ts';
import type { ChannelType, Failure } from '../channel.ts';
import { bodyWithLink, compose } from '../message.ts';
import { httpUrl, post, type Reply } from '../post.ts';

const API = 'https://api.telegram.org';

const address = z.strictObject({
  token: z
    .string()
    .trim()
    .regex(/^[\w:-]{1,256}$/, 'must be a bot token such as 123456:ABC-DEF')
    .describe('From BotFather'),
  chat_id: z
    .union([z.int(), z.string().trim().min(1).max(64)], { error: 'must be a chat id or @channelname' })
    .describe("A chat's number, or a public channel's @name"),
  url: httpUrl.optional().describe(`The Bot API server; ${API} by default`),
});

export const telegram: ChannelType<z.infer<typeof address>> = {
  address,
  groups: true,
  // A group takes 20 messages a minute.
  gapMs: 3000,
  target: ({ url = API }) => new URL(url),
  async send({ token, chat_id, url = API }, alerts, context) {
    const message = compose(alerts, { maxSize: 3900 - alerts[0].link.length });
    const { title, body } = message;
    const request = {
      text: `${title}\n${bodyWithLink(message)}`,
      // Telegram finds no link, mention or command inside code, and entities need no `parse_mode`.
      entities: [
        { type: 'code', offset: 0, length: title.length },
        { type: 'pre', offset: title.length + 1, length: body.length },
      ],
      link_preview_options: { is_disabled: true },
    };
    let movedTo: unknown;
    function readError({ json }: Reply): { message: unknown; waitSeconds: unknown } {
      const parameters = member(json, 'parameters');
      movedTo = member(parameters, 'migrate_to_chat_id');
      return { message: member(json, 'description'), waitSeconds: member(parameters, 'retry_after') };
    }
    const method = `${url.replace(/\/+$/, '')}/bot${token}/sendMessage`;
    const sendTo = (chat: string | number): Promise<Failure | null> =>
      post({ url: method, body: JSON.stringify({ chat_id: chat, ...request }), secrets: [token], readError }, context);
    const failure = await sendTo(chat_id);
    // A group that became a supergroup has a new id, which Telegram gives in every refusal of the old one.
    return failure && typeof movedTo === 'number' ? sendTo(movedTo) : failure;
  },
};
