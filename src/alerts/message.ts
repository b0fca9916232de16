import { groupBy } from '../base/memo.ts';
import { truncate } from '../base/text.ts';
import type { Alerts } from './channel.ts';
import { type Description, describeEvent, headline, type Tone } from './describe.ts';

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

function groupTitle(all: Description[]): string {
  const parts = [...groupBy(all, (one) => one.predicate[1])].map(([predicate, group]) => {
    const count = new Set(group.map(({ name }) => name)).size;
    return count === 1 ? headline(group[0] as Description) : `${count} servers ${predicate}`;
  });
  return parts.join('; ');
}

/** The most detailed of three forms in which every alert fits. All three keep the order of events. */
function groupBody(all: Description[], limit: SizeLimit): string {
  const [full, omittedFromFull] = fit(
    all.map((one) => [headline(one), ...one.lines.slice(0, 8)].join('\n')),
    '\n\n',
    limit,
  );
  if (omittedFromFull === 0) return full;
  const [summary, omittedFromSummary] = fit(
    all.map((one) => `${headline(one)}: ${truncate(one.lines.slice(0, 2).join(' '), 140)}`),
    '\n',
    limit,
  );
  return omittedFromSummary === 0 ? summary : fit(all.map(headline), '\n', limit)[0];
}

export function compose(alerts: Alerts, limit: SizeLimit): Message {
  const all = alerts.map(({ event }) => describeEvent(event));
  const [first] = all as [Description];
  const { link } = alerts[0];
  if (all.length === 1) {
    return {
      title: truncate(headline(first), MAX_TITLE),
      body: fit(first.lines, '\n', limit)[0],
      link,
      tone: first.tone,
    };
  }
  const tones = new Set(all.map(({ tone }) => tone));
  return {
    title: truncate(groupTitle(all), MAX_TITLE),
    body: groupBody(all, limit),
    // Without its last segment, a monitor's link leads to the page that lists all monitors.
    link: alerts.every((alert) => alert.link === link) ? link : link.slice(0, link.lastIndexOf('/')),
    tone: (['critical', 'warning'] as const).find((tone) => tones.has(tone)) ?? 'good',
  };
}

/** For channels that have no separate field for a link. */
export function bodyWithLink({ body, link }: Message): string {
  return `${body}\n\n${link}`;
}
