import { ALERT_KINDS } from '../../alerts/alert.ts';
import type { SendContext } from '../../alerts/channel.ts';
import { type Address, type ChannelInput, channelType } from '../../alerts/channel-types.ts';
import { newWebhookSecret } from '../../alerts/channels/webhook.ts';
import { MASK } from '../../health/monitor-settings.ts';
import { assertReachable } from '../../net/guard.ts';
import { type ChannelRow, insertChannel, SHARED, updateChannel } from '../../store/channels.ts';
import { required, type Statement } from '../../store/database.ts';
import { retryNow } from '../../store/outbox.ts';
import { guardFor, isOperator, networkFor, type Service, type Tenant } from '../context.ts';
import { invalidFields } from '../errors.ts';
import { newId } from '../ids.ts';
import { labelList } from './audience.ts';

export function openAddress({ secrets }: Service, row: Pick<ChannelRow, 'id' | 'address'>): Address {
  return JSON.parse(secrets.open(row.id, row.address));
}

export function sendContextFor(service: Service, tenant: Tenant | null): SendContext {
  const { mailer = null, now } = service;
  return { network: networkFor(service, tenant), mailer, now, guard: guardFor(service, tenant) };
}

/** The host that the channel sends to. Throws if the tenant cannot send there. */
export function allowedHost(service: Service, tenant: Tenant, input: ChannelInput): string {
  const masked = Object.keys(channelType(input.type).address.shape).find((key) => String(input[key]).includes(MASK));
  if (masked) throw invalidFields({ [masked]: `must be entered whole, without ${MASK}` });
  const fieldErrors = channelType(input.type).fieldErrors?.(input);
  if (fieldErrors) throw invalidFields(fieldErrors);
  const target = channelType(input.type).target(input);
  if (input.type === 'email' && !service.mailer) throw invalidFields({ type: 'this service cannot send e-mail' });
  if (target) {
    assertReachable(guardFor(service, tenant), target);
    return target.host;
  }
  if (service.mailer?.hasRelay) return String(input.to).replace(/.*@/, '');
  throw invalidFields({ url: 'is required, as the operator has set no mail relay with --smtp-url' });
}

export interface ChannelWrite {
  id: string;
  /** For `db.attempt`, which fails if the name of a new channel is taken. */
  statements: Statement[];
  /** A webhook's secret, if it was made just now. */
  newSecret: string | undefined;
  needsConfirmation: boolean;
  /** It may take alerts that it did not take before. */
  isRerouted: boolean;
}

/** The statements that store a channel, in place of `existing` if there is one. */
export function channelWrite(
  service: Service,
  tenant: Tenant,
  input: ChannelInput,
  { existing, managed = false, monitorId = SHARED }: { existing?: ChannelRow; managed?: boolean; monitorId?: string },
): ChannelWrite {
  const { db, secrets, now } = service;
  const { type, name = type, kinds = channelType(type).kinds ?? ALERT_KINDS, match, ...given } = input;
  const id = existing?.id ?? newId('chn');
  const before = existing?.type === type ? openAddress(service, existing) : {};
  const newSecret = type === 'webhook' && !given.secret && !before.secret ? newWebhookSecret() : undefined;
  const address = type === 'webhook' ? { ...given, secret: given.secret ?? before.secret ?? newSecret } : given;
  const addressChanged = Object.keys({ ...before, ...address }).some(
    (key) => before[key] !== (address as Address)[key],
  );
  const needsConfirmation = type === 'email' && !isOperator(tenant) && addressChanged;
  const row = {
    name,
    type,
    kinds: JSON.stringify([...new Set(kinds)]),
    match_labels: JSON.stringify(labelList(match)),
    host: allowedHost(service, tenant, input),
    address: secrets.seal(id, JSON.stringify(address)),
    managed: Number(managed),
  };
  const status = needsConfirmation ? 'unconfirmed' : 'active';

  let statements: Statement[];
  if (!existing) {
    const identity = { id, tenant_id: tenant.id, monitor_id: monitorId, created_at: now() };
    statements = [required(insertChannel(db, { ...row, ...identity, status }))];
  } else if (addressChanged) {
    // A new address is untested. It may fix what delayed the alerts, so they are retried at once.
    const untested = { status, last_attempt_at: null, last_error: null } as const;
    statements = [updateChannel(db, id, { ...row, ...untested }), ...retryNow(db, id, now())];
  } else {
    statements = [updateChannel(db, id, { ...row, address: existing.address })];
  }
  const isRerouted = existing?.kinds !== row.kinds || existing.match_labels !== row.match_labels;
  return { id, statements, newSecret, needsConfirmation, isRerouted };
}
