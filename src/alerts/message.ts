import { groupBy } from '../base/memo.ts';
import { truncate } from '../base/text.ts';
import { sourceOf } from '../health/events.ts';
import { type Alert, stateKindOf } from './alert.ts';
import type { Alerts } from './channel.ts';
import { type Description, describeEvent, describePast, headline, TONES, type Tone } from './describe.ts';

/** What a person reads: plain text in which nothing remote is a link or a mention. */
interface Message {
  title: string;
  body: string;
  link: string;
  tone: Tone;
}

/** The largest body that a channel takes. `size` measures a text as the channel counts it, after escaping. */
interface SizeLimit {
  maxSize: number;
  size?: (text: string) => number;
}

export const LINK_TEXT = 'Open in mcp-lookout';

const MAX_TITLE = 140;
const RESERVED_FOR_NOTE = 30;

/** Joins as many whole parts as fit, and counts those that were left out. */
function fit(parts: string[], separator: string, limit: SizeLimit): [string, number] {
  const { size = (text) => text.length } = limit;
  let used = RESERVED_FOR_NOTE;
  const overflow = parts.findIndex((part) => {
    used += size(part + separator);
    return used > limit.maxSize;
  });
  if (overflow < 0) return [parts.join(separator), 0];
  const omitted = parts.length - overflow;
  return [[...parts.slice(0, overflow), `… and ${omitted} more`].join(separator), omitted];
}

/** The last that is known of one monitor's outage, drift or the like. */
interface Entry extends Description {
  alert: Alert;
}

const MAX_EARLIER = 3;

/**
 * Alerts that waited together may contradict each other, as "down", "up again" and "down" do. Each state is reported
 * as its last alert has it, and what came before is told as past.
 */
function entriesOf(alerts: Alerts): Entry[] {
  const keyOf = ({ event }: Alert): unknown =>
    event.type !== 'channel.test' && stateKindOf(event) ? `${sourceOf(event).id} ${stateKindOf(event)}` : event;
  const lastFirst = groupBy(alerts.toReversed(), keyOf);
  return [...lastFirst.values()].reverse().map(([last, ...before]) => {
    const alert = last as Alert;
    const description = describeEvent(alert.event);
    const earlier = before.flatMap(({ event }) => describePast(event) ?? []);
    const more = earlier.length > MAX_EARLIER ? [`Earlier: ${earlier.length - MAX_EARLIER} more.`] : [];
    const past = [...earlier.slice(0, MAX_EARLIER).map((text) => `Earlier: ${text}`), ...more];
    return { ...description, alert, lines: description.lines.toSpliced(3, 0, ...past) };
  });
}

const subjectOf = ({ alert: { event } }: Entry): string => (event.type === 'channel.test' ? '' : sourceOf(event).id);

function groupTitle(entries: Entry[]): string {
  const groups = [...groupBy(entries, (one) => one.predicate[1])];
  const parts = groups.map(([predicate, group]) => {
    const first = group[0] as Entry;
    const count = new Set(group.map(subjectOf)).size;
    const title = count === 1 ? headline(first) : `${count} servers ${predicate}`;
    const { event, openOfKind = 0 } = first.alert;
    const isPartOfMore = groups.length === 1 && event.type === 'incident.opened' && openOfKind > count;
    return isPartOfMore ? `${title} (${openOfKind} in all)` : title;
  });
  return parts.join('; ');
}

/** The causes that several alerts share, the most common first. */
function sharedCauses(entries: Entry[]): string[] {
  const failing = entries.filter(({ tone }) => tone !== 'good');
  return [...groupBy(failing, ({ lines }) => lines[0] ?? '')]
    .filter(([, group]) => group.length > 1)
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, 2)
    .map(([cause, group]) => `${group.length} of them: ${truncate(cause, 200)}`);
}

/** The most detailed of three forms in which every alert fits. */
function groupBody(entries: Entry[], limit: SizeLimit): string {
  const [full, omittedFromFull] = fit(
    entries.map((one) => [headline(one), ...one.lines.slice(0, 8)].join('\n')),
    '\n\n',
    limit,
  );
  if (omittedFromFull === 0) return full;
  const [summary, omittedFromSummary] = fit(
    entries.map((one) => `${headline(one)}: ${truncate(one.lines.slice(0, 2).join(' '), 140)}`),
    '\n',
    limit,
  );
  if (omittedFromSummary === 0) return summary;
  const worstFirst = entries.toSorted((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone));
  return fit([...sharedCauses(entries), ...worstFirst.map(headline)], '\n', limit)[0];
}

/** The narrowest page that shows all of the entries. A monitor's or watch's page is two segments below the root. */
function linkOf(entries: Entry[]): string {
  const [{ alert }] = entries as [Entry];
  const { event, link, incidentLink } = alert;
  if (entries.every((one) => one.alert.link === link)) {
    if ('incident' in event.data && event.data.incident.resolution === 'deleted') return new URL('..', link).href;
    return (entries.length === 1 && incidentLink) || link;
  }
  const incidents = entries.filter((one) => one.alert.incidentLink);
  if (incidents.length === 0) return link.slice(0, link.lastIndexOf('/'));
  return new URL(incidents.some(({ tone }) => tone !== 'good') ? '../incidents?open=true' : '../incidents', link).href;
}

export function compose(alerts: Alerts, limit: SizeLimit): Message {
  const entries = entriesOf(alerts);
  const [first] = entries as [Entry];
  const isGroup = entries.length > 1;
  return {
    title: truncate(isGroup ? groupTitle(entries) : headline(first), MAX_TITLE),
    body: isGroup ? groupBody(entries, limit) : fit(first.lines, '\n', limit)[0],
    link: linkOf(entries),
    tone: TONES.find((tone) => entries.some((one) => one.tone === tone)) ?? 'good',
  };
}

/** For channels that have no separate field for a link. */
export function bodyWithLink({ body, link }: Message): string {
  return `${body}\n\n${link}`;
}
