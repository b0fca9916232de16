import type { MonitorView } from '../../service/monitors/schemas.ts';
import { visible } from '../format.ts';
import { Card, Facts, type Html, Notice } from './blocks.tsx';
import { Time } from './time.tsx';

const WAYS = { authorization_code: 'Signed in by a person', client_credentials: 'Client credentials' };

/** Shown for a monitor that uses OAuth, or whose server offers it. */
export function MonitorAuthorization({
  monitor: { id, grant, config, lastCheck },
}: {
  monitor: MonitorView;
}): Html | null {
  if (!grant && !config.oauth && lastCheck?.auth?.method !== 'oauth') return null;
  const isSignedIn = grant?.type === 'authorization_code';
  const isLockedOut = lastCheck?.status === 'auth_required';
  const trouble = grant && (isLockedOut ? lastCheck.error?.message : grant.problem?.message);
  return (
    <Card title="OAuth" id="oauth">
      <div class="stack">
        {trouble && <Notice tone="warn">{trouble}</Notice>}
        {grant ? (
          <Facts
            rows={[
              ['Way in', WAYS[grant.type]],
              ['Issuer', grant.issuer && visible(grant.issuer, 500)],
              ['Scopes', visible(grant.scopes.join(' '))],
              ['Token expires', grant.tokenExpiresAt && <Time at={grant.tokenExpiresAt} as="ago" />],
              ['Renewal', !trouble && (grant.renewable ? 'Automatic' : 'None: no refresh token was given')],
            ]}
          />
        ) : (
          <p>This server uses OAuth. Sign in once, and the monitor renews its own token to keep reading the tools.</p>
        )}
        {(!grant || isSignedIn || isLockedOut) && (
          <div class="actions">
            <a class={isLockedOut ? 'button primary' : 'button'} href={`/monitors/${id}/sign-in`}>
              {isSignedIn ? 'Sign in again' : 'Sign in'}
            </a>
            {isSignedIn && (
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
