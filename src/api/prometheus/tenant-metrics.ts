import type { Steps } from '../../base/steps.ts';
import { MONITOR_STATES } from '../../health/health.ts';
import type { ChannelMetrics } from '../../service/alerts/channel-metrics.ts';
import type { MonitorFacts } from '../../service/monitors/facts.ts';
import { type Exposition, epochSeconds, type Gauge, labels, seconds } from './exposition.ts';

export function* addMonitorMetrics(metrics: Exposition, monitors: readonly MonitorFacts[]): Steps<void> {
  const count = metrics.gauge('mcp_lookout_monitors', 'How many monitors are in each state.');
  for (const state of MONITOR_STATES) count(monitors.filter((it) => it.state === state).length, labels({ state }));

  const gauge = (name: string, help: string): Gauge => metrics.gauge(`mcp_lookout_monitor_${name}`, help);
  const up = gauge('up', '0 while the confirmed state is down, otherwise 1. Absent while pending or paused.');
  const stateNow = gauge('state', '1 for the state that the monitor is in.');
  const incident = gauge('incident_open', '1 for each kind of incident that is open.');
  const success = gauge('check_success', 'Whether the last check had the status up, confirmed or not.');
  const duration = gauge('check_duration_seconds', 'How long the last check took.');
  const checkedAt = gauge('check_timestamp_seconds', 'When the last check was made.');
  const tools = gauge('tools', 'How many tools the last check listed.');
  const expiry = gauge('certificate_expiry_timestamp_seconds', 'When the TLS certificate expires.');

  for (const { id, name, host, state, lastCheck, openIncidents } of monitors) {
    yield;
    const baseLabels = labels({ id, name, host });
    stateNow(1, `${baseLabels},state="${state}"`);
    if (state === 'paused') continue;
    if (state !== 'pending') up(state !== 'down', baseLabels);
    for (const kind of openIncidents) incident(1, `${baseLabels},kind="${kind}"`);
    if (!lastCheck) continue;
    success(lastCheck.status === 'up', baseLabels);
    duration(seconds(lastCheck.latencyMs), baseLabels);
    checkedAt(epochSeconds(lastCheck.checkedAt), baseLabels);
    tools(lastCheck.toolCount, baseLabels);
    expiry(epochSeconds(lastCheck.certificateExpiresAt), baseLabels);
  }
}

export function addChannelMetrics(metrics: Exposition, channels: readonly ChannelMetrics[]): void {
  const up = metrics.gauge('mcp_lookout_channel_up', '0 if the last attempt failed or the channel is not active.');
  const pending = metrics.gauge('mcp_lookout_channel_pending_alerts', 'How many alerts wait to be delivered.');
  for (const { name, type, host, working, pendingAlerts } of channels) {
    const baseLabels = labels({ name, type, host });
    up(working, baseLabels);
    pending(pendingAlerts, baseLabels);
  }
}
