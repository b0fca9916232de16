import type { MonitorView } from '../../service/monitors/schemas.ts';
import { displayText } from '../format.ts';
import { Card, Facts, type Html, Notice } from './blocks.tsx';
import { Time } from './time.tsx';

const GRANT_TYPE_LABELS = { authorization_code: 'Authorized by a person', client_credentials: 'Client credentials' };

/** Shown for a monitor that uses OAuth, or whose server offers it. */
export function MonitorAuthorization({
  monitor: { id, grant, config, lastCheck },
}: {
  monitor: MonitorView;
}): Html | null {
  if (!grant && !config.oauth && lastCheck?.auth?.method !== 'oauth') return null;
  const isInteractive = grant?.type === 'authorization_code';
  const needsAuthorization = lastCheck?.status === 'auth_required';
  const warning = grant && (needsAuthorization ? lastCheck.error?.message : grant.problem?.message);
  return (
    <Card title="OAuth" id="oauth">
      <div class="stack">
        {warning && <Notice tone="warn">{warning}</Notice>}
        {grant ? (
          <Facts
            rows={[
              ['Method', GRANT_TYPE_LABELS[grant.type]],
              ['Issuer', grant.issuer && displayText(grant.issuer, 500)],
              ['Scopes', displayText(grant.scopes.join(' '))],
              ['Token expires', grant.tokenExpiresAt && <Time at={grant.tokenExpiresAt} as="ago" />],
              ['Renewal', !warning && (grant.renewable ? 'Automatic' : 'None: no refresh token was given')],
            ]}
          />
        ) : (
          <p>
            This server uses OAuth. Authorize the monitor once, and it renews its own token to keep reading the tools.
          </p>
        )}
        {(!grant || isInteractive || needsAuthorization) && (
          <div class="actions">
            <a class={needsAuthorization && grant ? 'button primary' : 'button'} href={`/monitors/${id}/sign-in`}>
              {isInteractive ? 'Authorize again' : 'Authorize'}
            </a>
            {isInteractive && (
              <a class="button" href={`/monitors/${id}/sign-out`}>
                Forget tokens
              </a>
            )}
          </div>
        )}
      </div>
    </Card>
  );
}
