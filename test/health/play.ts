import { type IncidentChange, judgeCheck, NEW_HEALTH, stateOf } from '../../src/health/health.ts';
import { resolveSettings } from '../../src/health/resolve-settings.ts';
import { nextCheckAt } from '../../src/health/schedule.ts';
import { withExpiry } from '../../src/health/verdict.ts';

export const START = Date.parse('2027-03-01T00:00:00Z');

export const result = (status, code, more = {}) => ({
  checkedAt: '2027-03-01T00:00:00.000Z',
  status,
  latencyMs: 10,
  protocolVersion: null,
  toolsHash: null,
  auth: null,
  tls: null,
  findings: [],
  error: code && { code, message: `It said ${code} at https://a.example/secret/mcp?key=1.` },
  ...more,
});
const drifted = (key) => ({ result: result('up', null), tools: { key, code: 'mcp_tools_changed', message: key } });
const oauth = (issuer) => ({ method: 'oauth', issuer, registration: ['dcr'], pkce: true, scopes: [] });

/** One letter for what a location sees. */
const SEES = {
  '.': { result: result('up', null), tools: 'good' },
  s: { result: result('up', null, { latencyMs: 3000 }), tools: 'good' },
  x: { result: result('down', 'timeout') },
  e: { result: result('down', 'http_server_error') },
  d: { result: result('degraded', 'mcp_missing_tools') },
  t: { result: result('inconclusive', 'rate_limited') },
  a: { result: result('auth_required', 'auth_required', { auth: oauth('https://one.example') }) },
  o: { result: result('auth_required', 'auth_required', { auth: oauth('https://two.example') }) },
  b: { result: result('auth_required', 'auth_required', { findings: [{ id: 'login-redirect', message: 'm' }] }) },
  B: drifted('B'),
  C: drifted('C'),
  '?': { result: null },
  n: { result: result('down', 'dns_error'), offline: true },
};

/**
 * Plays checks on the monitor's own schedule. Each is a letter, or a word with a letter for each location, or a
 * function from the seconds since the start to one of those. With `earlier`, it goes on from the end of that run.
 */
export function play(checks, input = {}, earlier = null) {
  const settings = resolveSettings({ url: 'https://a.example/mcp', ...input }, 5000);
  const run = {
    health: earlier?.health ?? NEW_HEALTH,
    events: [],
    changes: [] as IncidentChange[],
    uptime: [],
    times: [],
    warnings: [],
    state: 'pending',
  };
  let at = earlier ? earlier.times.at(-1) + settings.interval * 1000 : START;
  let ids = 0;
  for (const given of checks) {
    const check = typeof given === 'function' ? given((at - START) / 1000) : given;
    const seen = typeof check === 'string' ? [...check].map((letter) => SEES[letter]) : [check];
    const results = seen.map((each, i) => ({ location: `l${i}`, offline: false, tools: null, ...each }));
    for (const it of results) it.result &&= withExpiry(it.result, settings, run.health.credentialWorked);
    const span = { startedAt: at, endedAt: at + 10 };
    const step = judgeCheck(run.health, { ...span, locationResults: results }, settings, () => `i${++ids}`);
    run.health = JSON.parse(JSON.stringify(step.health));
    run.changes.push(...step.changes);
    run.events.push(...step.changes.flatMap((change) => (change.event ? [`${change.kind} ${change.event}`] : [])));
    run.uptime.push(step.sample.status);
    run.times.push(at);
    if (step.certificate) run.warnings.push(step.certificate.daysLeft);
    run.state = stateOf(run.health, settings);
    const status = seen[0].result?.status ?? null;
    at = nextCheckAt('m', settings, run.health.tracks, { ...span, status, retryAfterMs: null });
  }
  return run;
}
