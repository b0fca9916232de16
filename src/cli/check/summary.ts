import type { JsonObject } from '../../base/json.ts';
import { plural, truncate } from '../../base/text.ts';
import { DAY_MS } from '../../base/time.ts';
import { LIST_PARTS, type ListPart, nameOf } from '../../drift/parts.ts';
import type { Auth, CallResult, CheckResult, Finding } from '../../probe/result.ts';
import { type Status, TRANSPORT_NAMES } from '../../probe/vocabulary.ts';
import { indent, table } from '../layout.ts';
import type { TlsFlags } from '../options.ts';
import { commandLine, shellWord, tlsWords } from '../shell.ts';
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
const LIST_FACTS = {
  tools: { label: 'Tools', count: 'toolCount' },
  prompts: { label: 'Prompts', count: 'promptCount' },
  resources: { label: 'Resources', count: 'resourceCount' },
  resourceTemplates: { label: 'Templates', count: 'resourceTemplateCount' },
} as const;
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
    return ms === null || Math.round(ms) === 0 ? [] : [`${name} ${Math.round(ms)} ms`];
  });
  return `${Math.round(latencyMs)} ms${phases.length > 0 ? ` (${phases.join(', ')})` : ''}`;
}

function describeCertificate({ tls, checkedAt }: CheckResult): string {
  if (!tls) return '';
  const days = Math.floor((Date.parse(tls.expiresAt) - Date.parse(checkedAt)) / DAY_MS);
  const date = tls.expiresAt.slice(0, 10);
  return `${tls.issuer}, ${days < 0 ? `expired ${date}` : `expires ${date} (in ${plural(days, 'day')})`}`;
}

function authFacts(auth: Auth, { status, endpoint }: CheckResult, tls?: TlsFlags): [string, string][] {
  if (auth.method === 'token') return [['Auth', "a token: send it with -H 'Authorization: Bearer …'"]];
  const methods = auth.registration.map((method) => REGISTRATION_NAMES[method]);
  return [
    ['Auth', `OAuth${auth.issuer ? ` at ${auth.issuer}` : ''}${auth.pkce ? ', with PKCE' : ''}`],
    ['Client id', methods.join(' or ') || 'must be registered beforehand'],
    ['Scopes', auth.scopes.join(' ')],
    ['Next', status === 'auth_required' ? commandLine('login', shellWord(endpoint), ...tlsWords(tls)) : ''],
  ];
}

function listFact(part: ListPart, result: CheckResult, withNames: boolean): [string, string] {
  const { label, count: key } = LIST_FACTS[part];
  const count = result[key];
  if (result.unreadable?.some((unread) => unread === part)) return [label, 'could not be read'];
  if (count === null || (count === 0 && part !== 'tools')) return [label, ''];
  if (result.countedOnly?.some((counted) => counted === part)) return [label, `${count} or more, only counted`];
  const names = withNames && result[part]?.map((entry: JsonObject) => nameOf(part, entry)).join(', ');
  return [label, `${count}${names ? `: ${truncate(names, 80)}` : ''}`];
}

/** `isBrief` adds the start of each list and of the instructions, for a report that does not go on to give them whole. */
function factLines(result: CheckResult, isBrief: boolean, tls?: TlsFlags): string[] {
  const { transport, protocolVersion, auth, instructions } = result;
  const facts: [string, string][] = [
    ['Server', serverLabel(result)],
    ['Protocol', [protocolVersion, transport && TRANSPORT_NAMES[transport]].filter(Boolean).join(' over ')],
    ...LIST_PARTS.map((part) => listFact(part, result, isBrief)),
    ['Instructions', isBrief && instructions ? truncate(instructions.replace(/\s+/g, ' ').trim(), 80) : ''],
    ...(auth ? authFacts(auth, result, tls) : []),
    ['Certificate', describeCertificate(result)],
    ['Time', describeTime(result)],
  ];
  return table(facts.filter(([, fact]) => fact).map(([label, fact]) => [dim(label), truncate(safe(fact), 300)]));
}

export function errorLines({ error, status }: CheckResult): string[] {
  if (!error) return [];
  const detail =
    error.detail && error.code !== 'mcp_call_failed' ? [`  ${dim('The server said:')} ${safe(error.detail)}`] : [];
  return [`${STATUS_STYLE[status][1](error.code)}: ${safe(error.message)}`, ...detail];
}

export function callLines(calls: CallResult[] = []): string[] {
  return table(
    calls.map(({ name, ok, latencyMs, message }) => [
      `${ok ? green('✔') : red('✖')} call ${bold(safe(name))}`,
      latencyMs === null ? 'not sent' : `${Math.round(latencyMs)} ms`,
      safe(message ?? ''),
    ]),
  );
}

export function findingLines({ id, severity, message, fix }: Finding): string[] {
  return [`${FINDING_COLOR[severity](severity)} ${bold(id)}: ${safe(message)}`, `  ${dim('Fix:')} ${safe(fix)}`];
}

function listLines(part: ListPart, entries: readonly JsonObject[] = []): string[] {
  const firstLine = ({ description }: JsonObject): string =>
    typeof description === 'string' ? (description.trim().split('\n', 1)[0] ?? '') : '';
  return table(
    entries.map((entry) => [bold(truncate(safe(nameOf(part, entry)), 128)), dim(truncate(safe(firstLine(entry)), 80))]),
  );
}

/** The tools, then each other list and the instructions under a heading. */
export function contentLines(result: CheckResult): string[] {
  const under = (heading: string, lines: string[]): string[] => (lines.length > 0 ? ['', dim(heading), ...lines] : []);
  return [
    ...LIST_PARTS.flatMap((part) => {
      const lines = listLines(part, result[part]);
      return part === 'tools' ? lines : under(LIST_FACTS[part].label, lines);
    }),
    ...under('Instructions', result.instructions ? result.instructions.trim().split(/\r?\n/).map(safe) : []),
  ];
}

/** The full report of one check. A suggested command repeats the `tls` flags. */
export function summaryLines(result: CheckResult, listTools: boolean, tls?: TlsFlags): string[] {
  const sections = [
    errorLines(result),
    factLines(result, !listTools, tls),
    callLines(result.calls),
    result.findings.flatMap(findingLines),
    listTools ? contentLines(result) : [],
  ];
  const body = sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines) => ['', ...indent(lines).map((line) => line.trimEnd())]);
  return [`${bold(statusLabel(result.status))}  ${safe(result.endpoint)}`, ...body];
}
