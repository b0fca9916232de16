import type { CheckResult } from '../../probe/result.ts';
import { STATUSES } from '../../probe/vocabulary.ts';
import { type Exposition, epochSeconds, labels, seconds } from './exposition.ts';

/** The names without `mcp` are blackbox_exporter's own, so that its dashboards and rules work. */
export function addProbeMetrics(metrics: Exposition, result: CheckResult, expectAuth: boolean): void {
  const { status, timings, toolsHash, error } = result;
  const succeeded = status === 'up' || (expectAuth && status === 'auth_required');
  const gauge = metrics.gauge.bind(metrics);
  gauge('probe_success', 'Whether the probe was a success.')(succeeded);
  gauge('probe_duration_seconds', 'How long the probe took.')(seconds(result.latencyMs));
  gauge('probe_dns_lookup_time_seconds', 'How long the name took to resolve.')(seconds(timings.dnsMs));
  gauge(
    'probe_ssl_earliest_cert_expiry',
    'When the first certificate of the chain expires.',
  )(epochSeconds(result.tls?.expiresAt));

  const statusNow = gauge('probe_mcp_status', '1 for the status of the check, and 0 for the others.');
  for (const each of STATUSES) statusNow(each === status, labels({ status: each }));
  const phaseTime = gauge('probe_mcp_duration_seconds', 'How long each phase took.');
  for (const [key, ms] of Object.entries(timings)) phaseTime(seconds(ms), labels({ phase: key.replace(/Ms$/, '') }));
  const findings = gauge('probe_mcp_findings', 'How many findings there are of each severity.');
  for (const severity of ['info', 'warning', 'error']) {
    findings(result.findings.filter((finding) => finding.severity === severity).length, labels({ severity }));
  }

  gauge('probe_mcp_tools', 'How many tools are listed.')(result.toolCount);
  gauge('probe_mcp_prompts', 'How many prompts are listed.')(result.promptCount);
  gauge('probe_mcp_resources', 'How many resources are listed.')(result.resourceCount);
  gauge('probe_mcp_resource_templates', 'How many resource templates are listed.')(result.resourceTemplateCount);
  // 52 bits, which a float holds exactly.
  const asNumber = (hash: string | null): number | null =>
    hash === null ? null : Number.parseInt(hash.slice(0, 13), 16);
  gauge('probe_mcp_tools_hash', 'A number that changes when the tool list does.')(asNumber(toolsHash));
  gauge(
    'probe_mcp_snapshot_hash',
    'A number that changes when anything that is listed does.',
  )(asNumber(result.snapshotHash));
  if (error) gauge('probe_mcp_error', '1 for the code of the error.')(1, labels({ code: error.code }));
  if (result.transport) {
    const info = labels({ transport: result.transport, protocol_version: result.protocolVersion ?? '' });
    gauge('probe_mcp_info', 'The transport and revision that were spoken.')(1, info);
  }
}
