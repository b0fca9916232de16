import { revoke } from '../../oauth/tokens.ts';
import type { NetworkAccess, Service } from '../context.ts';
import type { Monitor } from '../monitors/monitor.ts';
import { renewalContext } from './observe-with-grant.ts';

/** Asks the authorization server to forget tokens that we have dropped. If it does not, the action that dropped them stands. */
export async function revokeGrant(service: Service, owner: NetworkAccess, monitor: Monitor): Promise<void> {
  if (!monitor.grant) return;
  await revoke(monitor.grant, renewalContext(service, owner, monitor)).catch((err) =>
    service.log.warn({ err, monitor: monitor.id }, "a monitor's tokens could not be revoked"),
  );
}
