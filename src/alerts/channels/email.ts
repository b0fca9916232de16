import * as z from 'zod';
import type { ChannelType, Failure, SendContext } from '../channel.ts';
import { guardedRelayUrl, type Mail } from '../mailer.ts';
import { bodyWithLink, compose } from '../message.ts';

export const mailbox = z.email({ pattern: z.regexes.html5Email, error: 'must be one e-mail address' }).max(254);

export const smtpUrl = z
  .url({ protocol: /^smtps?$/, hostname: /^[\w.:[\]-]+$/, error: 'must be like smtp://user:password@host:587' })
  .max(2048);

const address = z.strictObject({
  to: mailbox.describe('One address'),
  from: mailbox.optional().describe('Used only with a relay of your own'),
  url: smtpUrl.optional().describe("A relay of your own, smtp:// or smtps://; the operator's by default"),
});

export type EmailAddress = z.infer<typeof address>;

export async function sendMail(
  { to, from, url }: EmailAddress,
  content: Omit<Mail, 'to' | 'from'>,
  { mailer, guard }: SendContext,
): Promise<Failure | null> {
  if (!mailer) return { verdict: 'retry', reason: 'This service cannot send e-mail.' };
  // Nobody may choose the sender of what goes through the operator's relay.
  return url
    ? mailer.send({ ...content, to, from: from ?? to }, { url: new URL(url), guard })
    : mailer.send({ ...content, to }, null);
}

export const email: ChannelType<EmailAddress> = {
  address,
  groups: true,
  gapMs: 1000,
  target: ({ url }) => (url ? guardedRelayUrl(new URL(url)) : null),
  send(address, alerts, context) {
    const message = compose(alerts, { maxSize: 90_000 });
    // A retry that has gained further alerts is a new message, which must not be dropped as a repeat.
    const id = `${alerts[0].id}.${alerts.length}`;
    return sendMail(address, { id, subject: `[mcp-lookout] ${message.title}`, text: bodyWithLink(message) }, context);
  },
};
