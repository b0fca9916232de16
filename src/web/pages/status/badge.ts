import { html } from 'hono/html';
import { truncate } from '../../../base/text.ts';
import type { PublicMonitor } from '../../../service/status-pages/public.ts';
import type { Tone } from '../../components/blocks.tsx';
import { displayText, formatPercent } from '../../format.ts';
import { PUBLIC_STATES } from './wording.ts';
import { xmlResponse } from './xml.ts';

const GREY = '#5f6b76';
/** Each is dark enough for white text. */
const FILLS: Partial<Record<Tone, string>> = { good: '#0f7b63', warn: '#9a6208', bad: '#c42b1f' };

const PADDING = 6;
const MAX_NAME_LENGTH = 40;

/** Rough widths in 11 px Verdana. `textLength` makes whatever font is used fit the guess. */
const WIDTHS: [RegExp, number][] = [
  [/\p{M}/u, 0],
  [/[ijlI.,:;'!| ]/, 3.6],
  [/[frt()/-]/, 4.6],
  [/[mwMW%@\u2e80-\u{10ffff}]/u, 11],
  [/\p{Lu}/u, 7.7],
];

function widthOf(text: string): number {
  const widths = Array.from(text, (char) => WIDTHS.find(([kind]) => kind.test(char))?.[1] ?? 6.7);
  return Math.ceil(widths.reduce((sum, width) => sum + width, 0));
}

function uptimeOf({ uptimePercent }: PublicMonitor): { tone: Tone; label: string } {
  if (uptimePercent === null) return { tone: 'idle', label: 'no data' };
  const tone = uptimePercent >= 99.9 ? 'good' : uptimePercent >= 99 ? 'warn' : 'bad';
  return { tone, label: `${formatPercent(uptimePercent)} uptime` };
}

export function badgeResponse(monitor: PublicMonitor, show: 'state' | 'uptime'): Response {
  const { tone, label } = show === 'uptime' ? uptimeOf(monitor) : PUBLIC_STATES[monitor.state];
  const name = displayText(monitor.name);
  const shortName = truncate(name, MAX_NAME_LENGTH);
  const value = label.toLowerCase();
  const [nameWidth, valueWidth] = [widthOf(shortName), widthOf(value)];
  const split = nameWidth + 2 * PADDING;
  const width = split + valueWidth + 2 * PADDING;
  return xmlResponse(
    'image/svg+xml',
    html`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img" aria-label="${name}: ${value}">
  <title>${name}: ${value}</title>
  <rect width="${width}" height="20" rx="4" fill="${FILLS[tone] ?? GREY}"/>
  <path d="M4 0H${split}V20H4a4 4 0 0 1-4-4V4a4 4 0 0 1 4-4z" fill="#2b3f50"/>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="${PADDING}" y="14" textLength="${nameWidth}" lengthAdjust="spacingAndGlyphs">${shortName}</text>
    <text x="${split + PADDING}" y="14" textLength="${valueWidth}" lengthAdjust="spacingAndGlyphs">${value}</text>
  </g>
</svg>`,
  );
}
