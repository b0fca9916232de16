import type { IncidentKind } from '../../../health/events.ts';
import type { AudienceMember } from '../../../service/alerts/audience.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { Card, type Html, Notice } from '../../components/blocks.tsx';
import { displayText, formatList } from '../../format.ts';

const KIND_PLURALS: Record<IncidentKind, string> = {
  outage: 'outages',
  drift: 'drift',
  blind: 'blind spots',
  slow: 'slowness',
  unstable: 'instability',
};

interface AudienceProps {
  monitor: MonitorView;
  audience: AudienceMember[];
}

/** The kinds of incident that the monitor can open. */
function possibleKinds({ config }: MonitorView): IncidentKind[] {
  const isOff = { drift: config.drift_mode === 'off', slow: config.slow_after === null };
  return (Object.keys(KIND_PLURALS) as IncidentKind[]).filter((kind) => !isOff[kind as keyof typeof isOff]);
}

const inWords = (kinds: IncidentKind[]): string => formatList(kinds.map((kind) => KIND_PLURALS[kind]));

function unheardKinds({ monitor, audience }: AudienceProps): IncidentKind[] {
  return possibleKinds(monitor).filter(
    (kind) => !audience.some(({ kinds, problem }) => !problem && kinds.includes(kind)),
  );
}

/** For the top of the page, since a monitor whose outages reach nobody does not do its job. */
export function NobodyHearsNotice(props: AudienceProps): Html | null {
  if (props.monitor.config.paused || !unheardKinds(props).includes('outage')) return null;
  return (
    <Notice tone="warn" quiet>
      <strong>Nobody would hear of an outage.</strong>{' '}
      {props.audience.length > 0 ? (
        <a href="#alerts">See why</a>
      ) : (
        <a href="/channels">Set up a channel for this monitor</a>
      )}
    </Notice>
  );
}

export function Audience(props: AudienceProps): Html {
  const possible = possibleKinds(props.monitor);
  const unheard = unheardKinds(props);
  return (
    <Card title="Who hears of what" id="alerts">
      {props.audience.map(({ id, name, kinds, problem }) => {
        const taken = possible.filter((kind) => kinds.includes(kind));
        return (
          <p class="small">
            <a href={`/channels/${id}`}>{displayText(name, 200)}</a>{' '}
            <span class="muted">
              takes {taken.length === possible.length ? 'every alert' : inWords(taken) || 'none of its alerts'}.
            </span>{' '}
            {problem && <span class="bad remark">{displayText(problem, 400)}</span>}
          </p>
        );
      })}
      {unheard.length > 0 && (
        <Notice tone="warn" quiet>
          Nobody hears of {inWords(unheard)}. <a href="/channels">Channels</a>
        </Notice>
      )}
    </Card>
  );
}
