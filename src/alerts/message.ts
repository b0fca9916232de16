import { groupBy } from '../base/memo.ts';
import { truncate } from '../base/text.ts';
import type { Alerts } from './channel.ts';
import { type Description, describeEvent, type Tone } from './describe.ts';

/** What a person reads: plain text in which nothing remote is a link or a mention. */
interface Message {
  title: string;
  body: string;
  link: string;
  tone: Tone;
}

/** The room for a body, in the units that `size` counts once the channel has escaped it. */
interface Room {
  most: number;
  size?: (text: string) => number;
}

export const LINK_TEXT = 'Open in mcp-lookout';

const MAX_TITLE = 140;
const ROOM_FOR_NOTE = 30;

const headline = ({ name, news }: Description): string => `${name} ${news[0]}`;

/** As many whole parts as there is room for, and how many were left out. */
function fit(parts: string[], separator: string, { most, size = (text) => text.length }: Room): [string, number] {
  let used = ROOM_FOR_NOTE;
  const overflow = parts.findIndex((part) => {
    used += size(part + separator);
    return used > most;
  });
  if (overflow < 0) return [parts.join(separator), 0];
  const left = parts.length - overflow;
  return [[...parts.slice(0, overflow), `… and ${left} more`].join(separator), left];
}

function groupTitle(all: Description[]): string {
  const parts = [...groupBy(all, ({ news }) => news[1])].map(([news, group]) => {
    const count = new Set(group.map(({ name }) => name)).size;
    return count === 1 ? headline(group[0] as Description) : `${count} servers ${news}`;
  });
  return parts.join('; ');
}

/** The fullest of three forms that names every alert. All keep the order of events. */
function groupBody(all: Description[], room: Room): string {
  const [full, leftOfFull] = fit(
    all.map((one) => [headline(one), ...one.lines.slice(0, 8)].join('\n')),
    '\n\n',
    room,
  );
  if (leftOfFull === 0) return full;
  const [brief, leftOfBrief] = fit(
    all.map((one) => `${headline(one)}: ${truncate(one.lines.slice(0, 2).join(' '), 140)}`),
    '\n',
    room,
  );
  return leftOfBrief === 0 ? brief : fit(all.map(headline), '\n', room)[0];
}

export function compose(alerts: Alerts, room: Room): Message {
  const all = alerts.map(({ event }) => describeEvent(event));
  const [first] = all as [Description];
  const { link } = alerts[0];
  if (all.length === 1) {
    return {
      title: truncate(headline(first), MAX_TITLE),
      body: fit(first.lines, '\n', room)[0],
      link,
      tone: first.tone,
    };
  }
  const tones = new Set(all.map(({ tone }) => tone));
  return {
    title: truncate(groupTitle(all), MAX_TITLE),
    body: groupBody(all, room),
    // The links of different monitors differ in their last segment, and what is left lists them all.
    link: alerts.every((alert) => alert.link === link) ? link : link.slice(0, link.lastIndexOf('/')),
    tone: (['critical', 'warning'] as const).find((tone) => tones.has(tone)) ?? 'good',
  };
}

/** For channels that have no place of their own for a link. */
export function bodyWithLink({ body, link }: Message): string {
  return `${body}\n\n${link}`;
}
