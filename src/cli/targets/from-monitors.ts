import { probeTargetOf, resolveSettings } from '../../health/resolve-settings.ts';
import { parseConfigMonitors } from '../../hosts/node/config/load.ts';
import { parseHeaders } from '../../probe/endpoint.ts';
import { EXIT } from '../exit-status.ts';
import type { Candidate } from './target.ts';

/** The monitors of `mcp-lookout.yaml`, each with the settings that the service would check it with. */
export function monitorCandidates(file: string, text: string): Candidate[] {
  const { monitors, secrets } = parseConfigMonitors(text, file);
  return monitors.map((monitor): Candidate => {
    const settings = resolveSettings(monitor, 0);
    const { name, timeout, strict_protocol_version, expected_tools, require_tools } = settings;
    const { ignore_findings, verify_tls, follow_redirects, calls, tls } = settings;
    if (settings.paused) return { name, reason: 'it is paused', exit: EXIT.ok };
    return {
      name,
      server: new URL(settings.url),
      secrets,
      expectAuth: settings.expect_auth,
      oauth: settings.oauth,
      driftIgnore: settings.drift_ignore,
      options: {
        headers: parseHeaders(settings.headers),
        protocol_version: probeTargetOf(settings).protocolVersion,
        timeout,
        strict_protocol_version,
        expected_tools,
        require_tools,
        ignore_findings,
        verify_tls,
        follow_redirects,
        calls: calls.length > 0 ? calls : undefined,
        tls: tls ?? undefined,
      },
    };
  });
}
