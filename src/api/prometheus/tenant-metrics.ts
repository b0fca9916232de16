import type { Steps } from '../../base/steps.ts';
import { MONITOR_STATES } from '../../health/health.ts';
import type { ChannelMetrics } from '../../service/alerts/channel-metrics.ts';
import type { MonitorFacts } from '../../service/monitors/facts.ts';
import { type Exposition, epochSeconds, type Gauge, labels, seconds } from './exposition.ts';

/** The labels that our own series have, and those that Prometheus adds. */
const RESERVED_LABELS = new Set(['id', 'name', 'host', 'state', 'kind', 'call', 'job', 'instance', 'le', 'quantile']);

/** A monitor's labels under names that Prometheus allows. */
function ownLabels(own: MonitorFacts['labels']): Record<string, string> {
  const entries = Object.entries(own).map(([key, value]) => {
    const name = key.replace(/\W/g, '_');
    return [RESERVED_LABELS.has(name) ? `label_${name}` : name, value];
  });
  return Object.fromEntries(entries);
}

export function* addMonitorMetrics(metrics: Exposition, monitors: readonly MonitorFacts[]): Steps<void> {
  const count = metrics.gauge('mcp_lookout_monitors', 'How many monitors are in each state.');
  for (const state of MONITOR_STATES) count(monitors.filter((it) => it.state === state).length, labels({ state }));

  const gauge = (name: string, help: string): Gauge => metrics.gauge(`mcp_lookout_monitor_${name}`, help);
  const up = gauge('up', '0 while the confirmed state is down, otherwise 1. Absent while pending, paused or overdue.');
  const stateNow = gauge('state', '1 for the state that the monitor is in.');
  const incident = gauge('incident_open', '1 for each kind of incident that is open.');
  const isOverdue = gauge('checks_overdue', '1 while the service cannot check it in time.');
  const success = gauge('check_success', 'Whether the last check had the status up, confirmed or not.');
  const duration = gauge('check_duration_seconds', 'How long the last check took.');
  const checkedAt = gauge('check_timestamp_seconds', 'When the last check was made.');
  const tools = gauge('tools', 'How many tools the last check listed.');
  const callSuccess = gauge('call_success', 'Whether each configured call passed when it was last made.');
  const callDuration = gauge('call_duration_seconds', 'How long each configured call last took.');
  const expiry = gauge('certificate_expiry_timestamp_seconds', 'When the TLS certificate expires.');

  for (const monitor of monitors) {
    yield;
    const { id, name, host, state, lastCheck, openIncidents, overdue } = monitor;
    const baseLabels = labels({ id, name, host, ...ownLabels(monitor.labels) });
    stateNow(1, `${baseLabels},state="${state}"`);
    if (state === 'paused') continue;
    if (state === 'down' || (state !== 'pending' && !overdue)) up(state !== 'down', baseLabels);
    if (overdue) isOverdue(1, baseLabels);
    for (const kind of openIncidents) incident(1, `${baseLabels},kind="${kind}"`);
    if (!lastCheck) continue;
    checkedAt(epochSeconds(lastCheck.checkedAt), baseLabels);
    expiry(epochSeconds(lastCheck.certificateExpiresAt), baseLabels);
    // Prometheus would store the outcome of an old check as if it were new.
    if (overdue) continue;
    success(lastCheck.status === 'up', baseLabels);
    duration(seconds(lastCheck.latencyMs), baseLabels);
    tools(lastCheck.toolCount, baseLabels);
    for (const call of lastCheck.calls ?? []) {
      const callLabels = `${baseLabels},${labels({ call: call.name })}`;
      callSuccess(call.ok, callLabels);
      callDuration(seconds(call.latencyMs), callLabels);
    }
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
