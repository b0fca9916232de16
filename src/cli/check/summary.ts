import { plural, truncate } from '../../base/text.ts';
import { DAY_MS } from '../../base/time.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { Auth, CheckResult, Finding } from '../../probe/result.ts';
import { type Status, TRANSPORT_NAMES } from '../../probe/vocabulary.ts';
import { indent, table } from '../layout.ts';
import { colors, safe } from '../terminal.ts';

const { bold, cyan, dim, green, red, yellow } = colors;

const STATUS_STYLE: Record<Status, [string, (text: string) => string]> = {
  up: ['✔', green],
  degraded: ['!', yellow],
  auth_required: ['●', cyan],
  inconclusive: ['?', yellow],
  down: ['✖', red],
};
const FINDING_COLOR = { info: dim, warning: yellow, error: red };
const REGISTRATION_NAMES = { cimd: 'client ID metadata document', dcr: 'dynamic registration' };
const PHASE_NAMES = { dnsMs: 'DNS', connectMs: 'connect', tlsMs: 'TLS', handshakeMs: 'handshake', listMs: 'list' };

export function statusLabel(status: Status): string {
  const [symbol, color] = STATUS_STYLE[status];
  return color(`${symbol} ${status}`);
}

export function serverLabel({ server }: CheckResult): string {
  return server ? `${server.name} ${server.version ?? ''}`.trim() : '';
}

function describeTime({ latencyMs, timings }: CheckResult): string {
  const phases = Object.entries(PHASE_NAMES).flatMap(([key, name]) => {
    const ms = timings[key as keyof typeof PHASE_NAMES];
    return ms === null ? [] : [`${name} ${Math.round(ms)}`];
  });
  return `${Math.round(latencyMs)} ms${phases.length > 0 ? ` (${phases.join(', ')})` : ''}`;
}

function describeCertificate({ tls, checkedAt }: CheckResult): string {
  if (!tls) return '';
  const days = Math.floor((Date.parse(tls.expiresAt) - Date.parse(checkedAt)) / DAY_MS);
  const date = tls.expiresAt.slice(0, 10);
  return `${tls.issuer}, ${days < 0 ? `expired ${date}` : `expires ${date} (in ${plural(days, 'day')})`}`;
}

function authFacts(auth: Auth, { status, endpoint }: CheckResult): [string, string][] {
  if (auth.method === 'token') return [['Auth', "a token: send it with -H 'Authorization: Bearer …'"]];
  const methods = auth.registration.map((method) => REGISTRATION_NAMES[method]);
  return [
    ['Auth', `OAuth${auth.issuer ? ` at ${auth.issuer}` : ''}${auth.pkce ? ', with PKCE' : ''}`],
    ['Client id', methods.join(' or ') || 'must be registered beforehand'],
    ['Scopes', auth.scopes.join(' ')],
    ['Next', status === 'auth_required' ? `mcp-lookout login ${endpoint}` : ''],
  ];
}

function factLines(result: CheckResult): string[] {
  const { toolCount, transport, protocolVersion, auth } = result;
  const names = result.tools?.map(({ name }) => name).join(', ');
  const facts: [string, string][] = [
    ['Server', serverLabel(result)],
    ['Protocol', [protocolVersion, transport && TRANSPORT_NAMES[transport]].filter(Boolean).join(' over ')],
    ['Tools', toolCount === null ? '' : `${toolCount}${names ? `: ${truncate(names, 80)}` : ''}`],
    ...(auth ? authFacts(auth, result) : []),
    ['Certificate', describeCertificate(result)],
    ['Time', describeTime(result)],
  ];
  return table(facts.filter(([, fact]) => fact).map(([label, fact]) => [dim(label), truncate(safe(fact), 300)]));
}

export function errorLines({ error, status }: CheckResult): string[] {
  return error ? [`${STATUS_STYLE[status][1](error.code)}: ${safe(error.message)}`] : [];
}

export function findingLines({ id, severity, message, fix }: Finding): string[] {
  return [`${FINDING_COLOR[severity](severity)} ${bold(id)}: ${safe(message)}`, `  ${dim('Fix:')} ${safe(fix)}`];
}

export function toolLines(tools: readonly Tool[] = []): string[] {
  const firstLine = ({ description }: Tool): string =>
    typeof description === 'string' ? (description.trim().split('\n', 1)[0] ?? '') : '';
  return table(tools.map((tool) => [bold(truncate(safe(tool.name), 128)), dim(truncate(safe(firstLine(tool)), 80))]));
}

/** The full report of one check. */
export function summaryLines(result: CheckResult, listTools: boolean): string[] {
  const sections = [
    errorLines(result),
    factLines(listTools ? { ...result, tools: undefined } : result),
    result.findings.flatMap(findingLines),
    listTools ? toolLines(result.tools) : [],
  ];
  const body = sections.filter((lines) => lines.length > 0).flatMap((lines) => ['', ...indent(lines)]);
  return [`${bold(statusLabel(result.status))}  ${safe(result.endpoint)}`, ...body];
}
