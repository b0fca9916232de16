import { once } from 'node:events';
import { isIPv4 } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { type Failure, SEND_TIMEOUT_MS } from '../../../alerts/channel.ts';
import { mailbox, smtpUrl } from '../../../alerts/channels/email.ts';
import { guardedRelayUrl, type Mail, type Mailer } from '../../../alerts/mailer.ts';
import { quoteReceiver } from '../../../alerts/post.ts';
import { InputError } from '../../../base/errors.ts';
import { literalAddress, privateKind } from '../../../net/address.ts';
import { NetError } from '../../../net/errors.ts';
import { assertReachable, type Guard } from '../../../net/guard.ts';
import { type Dialer, systemDialer } from './dial.ts';

interface MailerOptions extends Partial<Dialer> {
  /** The operator's own relay, which the address guard does not check. */
  relay?: { url: URL; from: string };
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

function failureOf(error: unknown, secrets: string[]): Failure {
  if (error instanceof NetError) return { verdict: 'retry', reason: error.message };
  const { code = '', responseCode, response } = error as { code?: string; responseCode?: number; response?: string };
  // nodemailer reports a certificate that it rejects like any other socket error.
  if (code === 'ESOCKET' && /certificate/i.test((error as Error).message)) {
    return { verdict: 'retry', reason: `${REASONS.ETLS}: its certificate is expired, untrusted or for another name.` };
  }
  const refused = (responseCode ?? 0) >= 500 && (code === 'EENVELOPE' || code === 'EMESSAGE');
  const reason = REASONS[code] ?? 'The connection to the mail relay failed';
  // Only a reply to one of our SMTP commands is quoted, and not the greeting of whatever else listens on that port.
  const words = responseCode && response && REASONS[code] ? `: ${quoteReceiver(response, secrets)}` : '';
  return {
    verdict: refused ? 'refused' : 'retry',
    reason: `${reason}${words || (responseCode ? ` (${responseCode})` : '')}.`,
  };
}

/**
 * A password is sent to a public relay only over verified TLS. Where plain text would be acceptable, STARTTLS accepts
 * any certificate, as mail servers do among themselves, because a local relay's is usually self-signed.
 */
export function tlsPolicy(url: URL, address: string): { secure: boolean; requireTLS: boolean; verify: boolean } {
  const secure = url.protocol === 'smtps:' || url.port === '465';
  const requireTLS = !secure && url.username !== '' && !privateKind(address);
  return { secure, requireTLS, verify: secure || requireTLS };
}

/** Sends with nodemailer, to the exact address that the guard allowed, so DNS rebinding fails. */
export function createMailer({
  relay,
  resolve = systemDialer.resolve,
  dial = systemDialer.dial,
  ca,
}: MailerOptions = {}): Mailer {
  async function addressOf(url: URL, guard: Guard): Promise<string> {
    assertReachable(guard, url);
    const literal = literalAddress(url);
    const addresses = literal ? [literal] : await resolve(url.hostname);
    const allowed = addresses.filter((address) => guard(url, address) === null);
    const address = (allowed.find((each) => isIPv4(each)) ?? allowed[0] ?? addresses[0]) as string;
    assertReachable(guard, url, address);
    return address;
  }

  async function deliver(mail: Mail, url: URL, guard: Guard, failed: AbortSignal): Promise<void> {
    const { createTransport } = await import('nodemailer');
    const guarded = guardedRelayUrl(url);
    const host = await addressOf(guarded, guard);
    if (failed.aborted) return;
    const { secure, requireTLS, verify } = tlsPolicy(url, host);
    const port = Number(url.port) || (secure ? 465 : 587);
    const connection = dial([host], port).on('error', () => {});
    failed.addEventListener('abort', () => connection.destroy());
    await once(connection, 'connect', { signal: failed });
    const transport = createTransport({
      host,
      port,
      connection,
      secure,
      requireTLS,
      servername: literalAddress(guarded) ? undefined : guarded.hostname,
      auth: url.username ? { user: percentDecode(url.username), pass: percentDecode(url.password) } : undefined,
      tls: { ca, rejectUnauthorized: verify },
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
      const failed = new AbortController();
      let timer: NodeJS.Timeout | undefined;
      const deadline = new Promise<never>((_, reject) => {
        timer = setTimeout(
          reject,
          SEND_TIMEOUT_MS * 2,
          new NetError('timeout', 'The mail relay did not answer in time.'),
        );
      });
      try {
        await Promise.race([deliver({ from: relay?.from, ...mail }, route.url, route.guard, failed.signal), deadline]);
        return null;
      } catch (error) {
        failed.abort();
        return failureOf(error, [percentDecode(route.url.password), mail.to]);
      } finally {
        clearTimeout(timer);
      }
    },
  };
}
