import type { Health } from './health.ts';
import { inMaintenance } from './maintenance.ts';
import type { MonitorSettings } from './resolve-settings.ts';

// A silence is a maintenance window that starts now. It is kept with the monitor's health and not in its settings, so
// that a monitor from the config file can be silenced too.

/** The end of the silence that is running, if there is one. */
export function silenceEnd({ silencedUntil }: Pick<Health, 'silencedUntil'>, at: number): number | null {
  return silencedUntil !== undefined && at < silencedUntil ? silencedUntil : null;
}

/** Whether a silence or a planned window covers that time. */
export function isInMaintenance(
  health: Pick<Health, 'silencedUntil'>,
  { maintenance }: Pick<MonitorSettings, 'maintenance'>,
  at: number,
): boolean {
  return silenceEnd(health, at) !== null || inMaintenance(maintenance, at);
}
