import { html } from 'hono/html';
import { isoTime } from '../../../base/time.ts';
import type { PublicFeed, PublicIncident } from '../../../service/status-pages/public.ts';
import { displayText } from '../../format.ts';
import { describeIncident } from './wording.ts';
import { type Markup, xmlResponse } from './xml.ts';

const updatedAt = ({ endedAt, confirmedAt }: PublicIncident): number => Math.max(endedAt ?? 0, confirmedAt);

const readable = (at: number): string => `${isoTime(at).slice(0, 19).replace('T', ' ')} UTC`;

function entry(url: string, incident: PublicIncident): Markup {
  const { id, startedAt, confirmedAt, endedAt } = incident;
  const times =
    endedAt === null ? `Since ${readable(startedAt)}.` : `From ${readable(startedAt)} to ${readable(endedAt)}.`;
  return html`
  <entry>
    <id>urn:mcp-lookout:${id}</id>
    <title>${displayText(incident.name)} ${describeIncident(incident)}</title>
    <link href="${url}#${id}"/>
    <published>${isoTime(confirmedAt)}</published>
    <updated>${isoTime(updatedAt(incident))}</updated>
    <content type="text">${times}</content>
  </entry>`;
}

/** Atom (RFC 4287). An incident is one entry, which is updated when it ends. */
export function feedResponse({ id, title, url, createdAt, incidents }: PublicFeed): Response {
  const latestFirst = incidents.toSorted((a, b) => updatedAt(b) - updatedAt(a));
  return xmlResponse(
    'application/atom+xml',
    html`<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:mcp-lookout:${id}</id>
  <title>${displayText(title)}</title>
  <link href="${url}"/>
  <link rel="self" href="${url}/feed.atom"/>
  <author><name>${displayText(title)}</name></author>
  <updated>${isoTime(Math.max(createdAt, ...incidents.map(updatedAt)))}</updated>${latestFirst.map((it) => entry(url, it))}
</feed>`,
  );
}
