import { lookup } from 'node:dns/promises';
import { isIP, Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { type Failure, SEND_TIMEOUT_MS } from '../../alerts/channel.ts';
import { mailbox, smtpUrl } from '../../alerts/channels/email.ts';
import { guardedRelayUrl, type Mail, type Mailer } from '../../alerts/mailer.ts';
import { literalAddress, privateKind } from '../../net/address.ts';
import { InputError, NetError } from '../../net/errors.ts';
import { assertReachable, type Guard } from '../../net/guard.ts';

export interface MailerOptions {
  /** The operator's own relay, which the guard does not judge. */
  relay?: { url: URL; from: string };
  resolve?: (hostname: string) => Promise<{ address: string }[]>;
  /** Trusted in place of the system's certificate authorities. */
  ca?: string;
}

/** The relay that `--smtp-url` and `--mail-from` describe. */
export function relayOf(flags: { smtpUrl?: string; mailFrom?: string }): MailerOptions['relay'] {
  if (flags.smtpUrl === undefined) return undefined;
  if (!smtpUrl.safeParse(flags.smtpUrl).success) {
    throw new InputError('--smtp-url must be like smtp://user:password@host:587, with the password percent-encoded.');
  }
  const from = mailbox.safeParse(flags.mailFrom).data;
  if (!from) throw new InputError('--smtp-url needs --mail-from with one address, such as lookout@example.com.');
  return { url: new URL(flags.smtpUrl), from };
}

const REASONS: Record<string, string> = {
  EAUTH: 'The mail relay refused the user name or password',
  EENVELOPE: 'The mail relay refused the sender or the recipient',
  EMESSAGE: 'The mail relay refused the message',
  ETLS: 'TLS with the mail relay failed',
  ENOTFOUND: "The mail relay's name was not found",
};

function failureOf(error: unknown): Failure {
  if (error instanceof NetError) return { verdict: 'retry', reason: error.message };
  const { code = '', responseCode } = error as { code?: string; responseCode?: number };
  const refused = (responseCode ?? 0) >= 500 && (code === 'EENVELOPE' || code === 'EMESSAGE');
  const reason = REASONS[code] ?? 'The connection to the mail relay failed';
  return { verdict: refused ? 'refused' : 'retry', reason: `${reason}${responseCode ? ` (${responseCode})` : ''}.` };
}

/** Sends with nodemailer, to the very address that the guard allowed. */
export function createMailer({
  relay,
  resolve = (name) => lookup(name, { all: true }),
  ca,
}: MailerOptions = {}): Mailer {
  async function addressOf(url: URL, guard: Guard): Promise<string> {
    assertReachable(guard, url);
    const literal = literalAddress(url);
    if (literal) return literal;
    const addresses = (await resolve(url.hostname)).map(({ address }) => address);
    for (const address of addresses) assertReachable(guard, url, address);
    return addresses.find((address) => isIP(address) === 4) ?? (addresses[0] as string);
  }

  async function deliver(mail: Mail, url: URL, guard: Guard, socket: Socket): Promise<void> {
    const { createTransport } = await import('nodemailer');
    const guarded = guardedRelayUrl(url);
    const host = await addressOf(guarded, guard);
    if (socket.destroyed) return;
    const secure = url.protocol === 'smtps:' || url.port === '465';
    const auth = url.username && { user: percentDecode(url.username), pass: percentDecode(url.password) };
    const transport = createTransport({
      host,
      port: Number(url.port) || (secure ? 465 : 587),
      socket,
      secure,
      servername: literalAddress(guarded) ? undefined : guarded.hostname,
      // A password crosses the internet encrypted or not at all.
      requireTLS: Boolean(auth) && !privateKind(host),
      auth: auth || undefined,
      tls: { ca },
    });
    await transport.sendMail({
      from: { name: 'mcp-lookout', address: mail.from ?? '' },
      to: mail.to,
      subject: mail.subject,
      text: mail.text,
      messageId: `<${mail.id}@mcp-lookout>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
  }

  return {
    hasRelay: relay !== undefined,
    async send(mail, own) {
      const route = own ?? (relay && { url: relay.url, guard: () => null });
      if (!route) return { verdict: 'retry', reason: 'No mail relay is set: see --smtp-url.' };
      const socket = new Socket();
      let timer: NodeJS.Timeout | undefined;
      const deadline = new Promise<never>((_, reject) => {
        timer = setTimeout(
          reject,
          SEND_TIMEOUT_MS * 2,
          new NetError('timeout', 'The mail relay did not answer in time.'),
        );
      });
      try {
        await Promise.race([deliver({ from: relay?.from, ...mail }, route.url, route.guard, socket), deadline]);
        return null;
      } catch (error) {
        socket.destroy();
        return failureOf(error);
      } finally {
        clearTimeout(timer);
      }
    },
  };
}
