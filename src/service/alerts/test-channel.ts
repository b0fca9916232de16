import type { TestEvent } from '../../alerts/alert.ts';
import { channelType } from '../../alerts/channel-types.ts';
import { isoTime } from '../../base/time.ts';
import { changeStatus } from '../../store/channels.ts';
import { retryNow } from '../../store/outbox.ts';
import type { Service, Tenant } from '../context.ts';
import { withQuota } from '../quota.ts';
import { openAddress, sendContextFor } from './channel-rows.ts';
import { channelRow } from './channels.ts';
import { sendConfirmation } from './email-confirmation.ts';
import { type Sent, sendNow } from './send-now.ts';

/** Sends a test message now; to an unconfirmed e-mail address, the request to confirm. It counts as a check. */
export async function testChannel(service: Service, tenant: Tenant, channelId: string): Promise<Sent> {
  const { db, now, publicUrl } = service;
  const row = await channelRow(service, tenant, channelId);
  return withQuota(service, { tenant, address: '' }, async () => {
    if (row.status === 'unconfirmed') return sendConfirmation(service, tenant, row);
    const event: TestEvent = {
      type: 'channel.test',
      timestamp: isoTime(now()),
      data: { channel: { id: row.id, name: row.name } },
    };
    const { send } = channelType(row.type);
    const sent = await sendNow(service, row, event.type, (id) =>
      send(openAddress(service, row), [{ id, event, link: publicUrl }], sendContextFor(service, tenant)),
    );
    if (sent.delivered) {
      await db.batch([changeStatus(db, row, 'disabled', 'active'), ...retryNow(db, row.id, now())]);
    }
    return sent;
  });
}
