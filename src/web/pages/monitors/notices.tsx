import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { STATES } from '../../components/badge.tsx';
import { type Html, Notice } from '../../components/blocks.tsx';
import { displayText, withoutTokens } from '../../format.ts';
import { useRenderContext } from '../../render-context.ts';
import { incidentDuration, incidentName } from './incident-table.tsx';
import { MaintenanceNotice } from './silence.tsx';
import { unconfirmedFailure } from './state.ts';

type Incident = MonitorView['openIncidents'][number];

/** The causes that a change of the monitor's settings can end. */
const SETTING_CODES = [
  'redirect',
  'mcp_missing_tools',
  'mcp_call_failed',
  'auth_required',
  'credential_expired',
  'slow',
];

/** An incident's message has no paths, since they may hold tokens. Its owner needs a redirect's target to fix it. */
function redirectTarget({ lastCheck }: MonitorView): string | undefined {
  if (lastCheck?.error?.code !== 'redirect') return undefined;
  return /https?:\/\/\S+/.exec(withoutTokens(lastCheck.error.message))?.[0];
}

/** Where to go to end an open incident whose cause may lie in the monitor's own settings. */
export function WayOut({ monitor, incident: { code } }: { monitor: MonitorView; incident: Incident }): Html | null {
  const { id, grant, managed, lastCheck } = monitor;
  const target = code === 'redirect' && redirectTarget(monitor);
  const wantsOAuth =
    ['credential_expired', 'auth_required'].includes(code) && (grant || lastCheck?.auth?.method === 'oauth');
  if (wantsOAuth) return <a href={`/monitors/${id}/sign-in`}>{grant ? 'Authorize again' : 'Authorize'}</a>;
  return (
    <>
      {target && ['It leads to ', <code>{displayText(target, 300)}</code>, '. ']}
      {SETTING_CODES.includes(code) && !managed && <a href={`/monitors/${id}/edit`}>Change the settings</a>}
    </>
  );
}

export function StatusNotices({ monitor }: { monitor: MonitorView }): Html {
  const { id, state, lastCheck, openIncidents, inMaintenance, awaitingAuthorization } = monitor;
  const { now } = useRenderContext();
  const failure = unconfirmedFailure(monitor);
  return (
    <>
      {openIncidents.map((incident) => (
        <Notice tone={STATES[incident.status].tone} quiet>
          <strong>
            {incidentName(incident)} for {incidentDuration(incident, now)}.
          </strong>{' '}
          {displayText(incident.message)}
          <div class="links">
            <a href={`/monitors/${id}/incidents/${incident.id}`}>Why this alert</a>
            <span>
              <WayOut monitor={monitor} incident={incident} />
            </span>
          </div>
        </Notice>
      ))}
      {awaitingAuthorization && state !== 'paused' && (
        <Notice tone="info" quiet>
          <strong>The server answers, and asks for OAuth.</strong> Its tools are not watched until you authorize this
          monitor. The wait is not downtime.
          <div class="actions">
            <a class="button primary" href={`/monitors/${id}/sign-in`}>
              Authorize this monitor
            </a>
          </div>
        </Notice>
      )}
      {failure && (
        <Notice tone={inMaintenance ? 'warn' : 'idle'} quiet>
          <strong>The last check failed.</strong> {displayText(failure)}{' '}
          {inMaintenance
            ? 'No incident opens during maintenance.'
            : 'An outage opens only if further checks confirm it.'}
        </Notice>
      )}
      {state === 'pending' && !lastCheck && <Notice tone="idle">The first check is on its way.</Notice>}
      {state === 'paused' && (
        <Notice tone="paused" quiet>
          Nothing is checked while it is paused, so the server's state is unknown.
        </Notice>
      )}
      <MaintenanceNotice monitor={monitor} />
    </>
  );
}
