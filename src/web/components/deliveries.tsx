import type { Delivery } from '../../service/alerts/delivery-log.ts';
import { capitalize, displayText, formatNumber } from '../format.ts';
import { Badge } from './badge.tsx';
import { type Html, Table } from './blocks.tsx';
import { Time } from './time.tsx';

function Outcome({ delivery: { status, error, nextAttemptAt } }: { delivery: Delivery }): Html {
  if (status === 'delivered') return <Badge tone="good">Delivered</Badge>;
  return (
    <>
      {status === 'failed' ? (
        <Badge tone="bad">Failed</Badge>
      ) : (
        <Badge tone={error ? 'warn' : 'idle'}>{error ? 'Retrying' : 'Queued'}</Badge>
      )}{' '}
      {error}{' '}
      {error && nextAttemptAt && (
        <span class="muted">
          (next try <Time at={nextAttemptAt} as="ago" />)
        </span>
      )}
    </>
  );
}

function About({ delivery: { subject, incidentId } }: { delivery: Delivery }): Html | null {
  if (!subject) return null;
  const name = displayText(subject.name);
  return incidentId ? <a href={`/monitors/${subject.id}/incidents/${incidentId}`}>{name}</a> : <span>{name}</span>;
}

/** A channel's log shows what each alert was about. An incident's log shows the channels instead. */
export function DeliveryTable({ deliveries, of }: { deliveries: Delivery[]; of: 'channel' | 'incident' }): Html {
  const rows = deliveries.map((delivery) => [
    <Time at={delivery.createdAt} />,
    capitalize(delivery.type.replace('.', ' ')),
    of === 'channel' ? (
      delivery.subject && <About delivery={delivery} />
    ) : (
      <a href={`/channels/${delivery.channel.id}`}>{displayText(delivery.channel.name)}</a>
    ),
    <Outcome delivery={delivery} />,
    formatNumber(delivery.attempts),
  ]);
  return (
    <Table columns={['When', 'Event', of === 'channel' ? 'About' : 'Channel', 'Outcome', 'Attempts']} rows={rows} />
  );
}
