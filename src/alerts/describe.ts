import { driftLabel } from '../drift/describe.ts';
import { atLeast } from '../drift/model/severity.ts';
import { type AlertEvent, type IncidentEvent, type Resolution, sourceOf } from '../health/events.ts';
import type { Alert } from './alert.ts';
import { defang } from './defang.ts';
import { driftLines } from './describe-drift.ts';

/** The worst first. */
export const TONES = ['critical', 'warning', 'good'] as const;
export type Tone = (typeof TONES)[number];

/** One event in words. All text from a server is already defanged. */
export interface Description {
  name: string;
  /** What follows the name in a title, in the singular and the plural: "is down", "are down". */
  predicate: [one: string, many: string];
  /** The most important first. */
  lines: string[];
  tone: Tone;
}

/** Such as "docs is down". */
export const headline = (description: Description): string => `${description.name} ${description.predicate[0]}`;

type Details = Omit<Description, 'name'>;
type CallResult = NonNullable<IncidentEvent['data']['calls']>[number];
type Auth = AlertEvent<'auth.changed'>['data']['from'];

const OPENED = {
  outage: ['is down', 'are down'],
  drift: ['has drifted', 'have drifted'],
  blind: ['cannot be checked', 'cannot be checked'],
  slow: ['is slow', 'are slow'],
  unstable: ['is unstable', 'are unstable'],
} satisfies Record<string, Details['predicate']>;

const RECOVERED = {
  outage: ['is up again', 'are up again'],
  drift: ['is back at its baseline', 'are back at their baselines'],
  blind: ['can be checked again', 'can be checked again'],
  slow: ['answers in time again', 'answer in time again'],
  unstable: ['is stable again', 'are stable again'],
} satisfies Record<string, Details['predicate']>;

const CLOSED: Record<Exclude<Resolution, 'recovered'>, Details['predicate']> = {
  accepted: ['had its drift accepted', 'had their drift accepted'],
  reconfigured: ['was reconfigured', 'were reconfigured'],
  paused: ['was paused', 'were paused'],
  deleted: ['was deleted', 'were deleted'],
};

const time = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;

function duration(from: string, to: string): string {
  const seconds = Math.max(0, Math.round((Date.parse(to) - Date.parse(from)) / 1000));
  const minutes = Math.round(seconds / 60);
  if (seconds < 120) return `${seconds} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)} h ${minutes % 60} min` : `${Math.round(minutes / 1440)} days`;
}

function callLine({ name, ok, latencyMs, message }: CallResult): string {
  const outcome = `${ok ? 'passed' : 'failed'}${latencyMs === null ? '' : ` in ${Math.round(latencyMs)} ms`}`;
  return `Call ${defang(name, 80)} ${outcome}${message ? `: ${defang(message, 300)}` : ''}`;
}

function describeEnded({ timestamp, data: { incident } }: IncidentEvent): string {
  const { kind, code, startedAt, endedAt } = incident;
  return `The ${kind} incident (${code}) began ${time(startedAt)} and lasted ${duration(startedAt, endedAt ?? timestamp)}.`;
}

/** What is still worth saying about an event once a later one has replaced it. */
export function describePast(event: Alert['event']): string | null {
  if (event.type === 'incident.resolved') return describeEnded(event);
  if (event.type !== 'status.changed') return null;
  return `It went from ${event.data.from} to ${event.data.to}, seen ${time(event.timestamp)}.`;
}

function incidentDetails(event: IncidentEvent): Details {
  const { type } = event;
  const { incident, drift, signInUrl, detail, calls = [], suggestedIgnore = [] } = event.data;
  const { kind, resolution, startedAt } = incident;
  if (type === 'incident.resolved') {
    const isUnverified = kind !== 'drift' && resolution !== 'recovered';
    return {
      predicate: resolution && resolution !== 'recovered' ? CLOSED[resolution] : RECOVERED[kind],
      lines: [describeEnded(event), ...(isUnverified ? ['It was closed without a check that showed a recovery.'] : [])],
      tone: 'good',
    };
  }
  const [one, many] = OPENED[kind];
  const note = [drift && driftLabel(drift), type === 'incident.updated' && 'update'].filter(Boolean).join(', ');
  return {
    predicate: note ? [`${one} (${note})`, `${many} (${note})`] : [one, many],
    lines: [
      `${defang(incident.message, 400)} (${incident.code})`,
      `Since ${time(startedAt)}`,
      ...(signInUrl ? [`Authorize again: ${signInUrl}`] : []),
      // For a failed call, the detail repeats that call's message.
      ...(detail && calls.every(({ ok }) => ok) ? [`The server said: ${defang(detail, 300)}`] : []),
      ...calls.toSorted((a, b) => Number(a.ok) - Number(b.ok)).map(callLine),
      ...suggestedIgnore.map(
        (entry) => `Changes at every check; to ignore it, add to drift_ignore: ${defang(entry, 200)}`,
      ),
      ...driftLines(drift),
    ],
    tone: incident.status === 'down' || drift?.severity === 'breaking' ? 'critical' : 'warning',
  };
}

function describeAuth(auth: Auth): string {
  if (!auth) return 'none';
  if (auth.method === 'token') return 'a token';
  const issuer = auth.issuer && URL.canParse(auth.issuer) ? new URL(auth.issuer).host : 'an unknown issuer';
  const registration = `registration: ${auth.registration.join(', ') || 'none'}`;
  const scopes = `scopes: ${auth.scopes.join(' ') || 'none'}`;
  const pkce = auth.pkce === null ? 'PKCE unknown' : `${auth.pkce ? '' : 'no '}PKCE`;
  return defang(`OAuth at ${issuer}; ${registration}; ${pkce}; ${scopes}`, 300);
}

function detailsOf(event: AlertEvent): Details {
  const seen = `Seen ${time(event.timestamp)}`;
  switch (event.type) {
    case 'certificate.expiring': {
      const { issuer, expiresAt, daysLeft } = event.data.certificate;
      const when = daysLeft <= 1 ? 'within a day' : `in ${daysLeft} days`;
      return {
        predicate: [`has a certificate that expires ${when}`, `have certificates that expire ${when}`],
        lines: [`Expires ${time(expiresAt)}`, `Issued by ${defang(issuer, 100)}`],
        tone: 'warning',
      };
    }
    case 'tools.changed': {
      const { drift } = event.data;
      return {
        predicate: [`changed its tools (${driftLabel(drift)})`, `changed their tools (${driftLabel(drift)})`],
        lines: [...driftLines(drift), seen],
        tone: atLeast(drift.severity, 'breaking') ? 'critical' : 'warning',
      };
    }
    case 'auth.changed':
      return {
        predicate: ['changed its authorization', 'changed their authorization'],
        lines: [`Now: ${describeAuth(event.data.to)}`, `Before: ${describeAuth(event.data.from)}`, seen],
        tone: 'warning',
      };
    case 'status.changed': {
      const { from, to, code } = event.data;
      const tones: Partial<Record<typeof to, Tone>> = { down: 'critical', up: 'good', auth_required: 'good' };
      return {
        predicate: [`is now ${to}`, `are now ${to}`],
        lines: [`From ${from} to ${to}${code ? ` (${code})` : ''}`, seen],
        tone: tones[to] ?? 'warning',
      };
    }
    case 'watch.stopped':
      return {
        predicate: ['is no longer watched', 'are no longer watched'],
        lines: [
          event.data.reason === 'delisted'
            ? 'No registry entry lists it any more.'
            : 'Its host asked not to be visited.',
          'Visits resume if that changes. To go on checking it, use a monitor.',
        ],
        tone: 'warning',
      };
    default:
      return incidentDetails(event);
  }
}

export function describeEvent(event: Alert['event']): Description {
  if (event.type === 'channel.test') {
    return {
      name: `Test from mcp-lookout: ${defang(event.data.channel.name, 60)}`,
      predicate: ['works', 'work'],
      lines: ['Nothing is wrong. Alerts will arrive here.'],
      tone: 'good',
    };
  }
  const { name, host } = sourceOf(event);
  const details = detailsOf(event);
  return { ...details, name: defang(name, 80), lines: details.lines.toSpliced(2, 0, `Host: ${defang(host, 260)}`) };
}
