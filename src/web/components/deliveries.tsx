import type { Delivery } from '../../service/alerts/delivery-log.ts';
import { capitalize, displayText, formatDuration, formatNumber } from '../format.ts';
import { useRenderContext } from '../render-context.ts';
import { Badge } from './badge.tsx';
import { type Html, Table } from './blocks.tsx';
import { ActionButton } from './form.tsx';
import { Time } from './time.tsx';

/** An alert that took longer than this, or needed several attempts, shows when it arrived. */
const LATE_AFTER_MS = 60_000;

const INCIDENT_NOUNS: Record<string, string> = {
  blind: 'blind spot',
  slow: 'slowness',
  unstable: 'instability',
};

/** Such as "Outage opened". */
function eventName({ type, kind }: Delivery): string {
  const [subject, stage] = type.split('.');
  return capitalize(`${subject === 'incident' && kind ? (INCIDENT_NOUNS[kind] ?? kind) : subject} ${stage}`);
}

function Arrival({ delivery: { createdAt, lastAttemptAt, attempts } }: { delivery: Delivery }): Html | null {
  const delayMs = Date.parse(lastAttemptAt ?? createdAt) - Date.parse(createdAt);
  if (!lastAttemptAt || (attempts < 2 && delayMs < LATE_AFTER_MS)) return null;
  return (
    <span class="muted">
      <Time at={lastAttemptAt} />, {formatDuration(delayMs, 1)} late
    </span>
  );
}

function NextAttempt({ at }: { at: string }): Html {
  const isDue = Date.parse(at) < useRenderContext().now + 1500;
  return (
    <span class="muted">
      {isDue ? (
        'Trying again now.'
      ) : (
        <>
          Next try <Time at={at} as="ago" />.
        </>
      )}
    </span>
  );
}

function Outcome({ delivery }: { delivery: Delivery }): Html {
  const { status, error, nextAttemptAt } = delivery;
  if (status === 'delivered') {
    return (
      <>
        <Badge tone="good">Delivered</Badge> <Arrival delivery={delivery} />
      </>
    );
  }
  return (
    <>
      {status === 'failed' ? (
        <Badge tone="bad">Failed</Badge>
      ) : (
        <Badge tone={error ? 'warn' : 'idle'}>{error ? 'Retrying' : 'Queued'}</Badge>
      )}{' '}
      {error && displayText(error)} {error && nextAttemptAt && <NextAttempt at={nextAttemptAt} />}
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
  const hasButtons = deliveries.some(({ canResend }) => canResend);
  const resend = ({ id, channel, canResend }: Delivery): Html | false =>
    canResend && (
      <ActionButton action={`/channels/${channel.id}/deliveries/${id}/resend?back=${of}`} kind="small">
        Resend
      </ActionButton>
    );
  const rows = deliveries.map((delivery) => [
    <Time at={delivery.createdAt} />,
    eventName(delivery),
    of === 'channel' ? (
      delivery.subject && <About delivery={delivery} />
    ) : (
      <a href={`/channels/${delivery.channel.id}`}>{displayText(delivery.channel.name)}</a>
    ),
    <Outcome delivery={delivery} />,
    formatNumber(delivery.attempts),
    ...(hasButtons ? [resend(delivery)] : []),
  ]);
  const columns = ['When', 'Event', of === 'channel' ? 'About' : 'Channel', 'Outcome', 'Attempts'];
  return <Table columns={hasButtons ? [...columns, ''] : columns} rows={rows} />;
}
