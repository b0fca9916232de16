import pLimit from 'p-limit';
import { InputError } from '../../base/errors.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { observe } from '../../hosts/node/checks/check.ts';

/**
 * Clients use OAuth and follow redirects without their config saying so, and a monitor that did neither would report an
 * outage at once. So each server that needs no variable is checked once, without credentials.
 */
export function suggestedSettings(monitors: MonitorInput[]): Promise<MonitorInput[]> {
  return pLimit(16).map(monitors, async (monitor) => {
    const { url, headers = {} } = monitor;
    if ([url, ...Object.values(headers)].some((text) => text.includes('${'))) return monitor;
    try {
      const { result, evidence } = await observe(url, { headers, timeout: '5s' });
      return {
        ...monitor,
        ...(result.status === 'auth_required' && { expect_auth: true }),
        ...(result.status !== 'down' && evidence.redirects.length > 0 && { follow_redirects: true }),
      };
    } catch (error) {
      // The service will say what is wrong with the URL, and on which line.
      if (error instanceof InputError) return monitor;
      throw error;
    }
  });
}
