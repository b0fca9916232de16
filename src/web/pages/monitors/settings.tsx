import type { MaintenanceWindow } from '../../../health/maintenance.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { Facts, type Html } from '../../components/blocks.tsx';
import { Time } from '../../components/time.tsx';
import { capitalize, displayText, formatDuration, formatMs } from '../../format.ts';
import { useRenderContext } from '../../render-context.ts';
import { SCOPE_NAMES } from '../monitor-form/fields.tsx';
import { Labels } from './labels.tsx';

function Window({ start, end, days, timezone = 'UTC' }: MaintenanceWindow): Html {
  const { now } = useRenderContext();
  if (days) {
    const names = days.map((day) => capitalize(day.slice(0, 3).toLowerCase())).join(', ');
    return <p>{`Every ${names}, ${start} to ${end}, ${timezone.replaceAll('_', ' ')}`}</p>;
  }
  return (
    <p>
      <Time at={start} /> to <Time at={end} /> {Date.parse(end) <= now && <span class="muted">(over)</span>}
    </p>
  );
}

export function Settings({ monitor: { config, acceptedChanging } }: { monitor: MonitorView }): Html {
  const { drift_mode, drift_scope, maintenance, labels, slow_after, tls } = config;
  const listed = (names: string[]): string => displayText(names.join(', '), 400);
  return (
    <Facts
      rows={[
        ['Labels', Object.keys(labels).length > 0 && <Labels labels={labels} />],
        ['Timeout', formatMs(config.timeout)],
        ['Slow after', slow_after !== null && formatMs(slow_after)],
        ['Confirms for', formatDuration(config.confirm_for * 1000)],
        ['Locations', listed(config.locations)],
        ['Drift', drift_mode === 'off' ? 'Recorded only' : SCOPE_NAMES[drift_scope]],
        ['Only for', listed(config.drift_tools)],
        ['Ignores', listed(config.drift_ignore)],
        [
          'Accepted as changing',
          acceptedChanging.length > 0 && `${listed(acceptedChanging)}. This raises no drift while it keeps changing.`,
        ],
        ['Expects', listed(config.expected_tools)],
        ['Calls', config.calls.length === 0 && 'None, so only its lists are checked'],
        ['Clients', listed(config.clients)],
        ['Headers', listed(Object.keys(config.headers))],
        [
          'TLS',
          [!config.verify_tls && 'Not verified', tls?.ca && 'Private authority', tls?.cert && 'Client certificate']
            .filter(Boolean)
            .join(', '),
        ],
        ['Maintenance', maintenance.length > 0 && maintenance.map((window) => <Window {...window} />)],
      ]}
    />
  );
}
