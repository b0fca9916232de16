import { type EmailAddress, sendMail } from '../../alerts/channels/email.ts';
import { type ChannelRow, changeStatus, findChannel } from '../../store/channels.ts';
import { required } from '../../store/database.ts';
import { retryNow } from '../../store/outbox.ts';
import type { Service, Tenant } from '../context.ts';
import { isSameSecret } from '../same-secret.ts';
import { openAddress, sendContextFor } from './channel-rows.ts';
import { type Sent, sendNow } from './send-now.ts';

/**
 * The token depends on the relay too. Whoever runs a relay can read the link, so a confirmation is valid only for that
 * relay.
 */
function tokenFor(service: Service, row: ChannelRow): string {
  const { to, url } = openAddress(service, row);
  return service.secrets.hash('confirm', JSON.stringify([row.id, to, url]));
}

/** The message holds nothing that the tenant wrote, since it may reach someone who never asked for it. */
export function sendConfirmation(service: Service, tenant: Tenant, row: ChannelRow): Promise<Sent> {
  const link = `${service.publicUrl}/v1/channels/${row.id}/confirm?token=${tokenFor(service, row)}`;
  const text = [
    'Someone asked for alerts about MCP servers to be sent to this address. To agree, open this link:',
    link,
    'If that was not you, do nothing, and no alerts will be sent.',
  ].join('\n\n');
  const address = openAddress(service, row) as EmailAddress;
  return sendNow(service, row, 'channel.confirmation', (id) =>
    sendMail(address, { id, subject: '[mcp-lookout] Confirm your address', text }, sendContextFor(service, tenant)),
  );
}

/** The channel that a confirmation link is for. Null if the link is wrong, or the address has changed since. */
export async function channelToConfirm(service: Service, id: string, token: string): Promise<ChannelRow | null> {
  const row = await findChannel(service.db, null, id);
  return row && isSameSecret(service, token, tokenFor(service, row)) ? row : null;
}

/** The incidents that are open are sent at once. */
export async function confirmChannel({ db, now }: Service, row: ChannelRow): Promise<void> {
  await db.attempt([required(changeStatus(db, row, 'unconfirmed', 'active')), ...retryNow(db, row.id, now())]);
}
