import { raw } from 'hono/html';
import { formatDay, formatPercent } from '../format.ts';
import type { Html } from './blocks.tsx';

interface UptimeDay {
  day: number;
  uptimePercent: number | null;
  degradedPercent: number | null;
}

function toneOf({ uptimePercent, degradedPercent }: UptimeDay): 'none' | 'good' | 'warn' | 'bad' {
  if (uptimePercent === null) return 'none';
  if (uptimePercent < 99) return 'bad';
  return uptimePercent < 100 || degradedPercent ? 'warn' : 'good';
}

function describe({ day, uptimePercent, degradedPercent }: UptimeDay): string {
  if (uptimePercent === null) return `${formatDay(day)} UTC: no checks`;
  const degraded = degradedPercent ? `, ${formatPercent(degradedPercent)} degraded` : '';
  return `${formatDay(day)} UTC: ${formatPercent(uptimePercent)} up${degraded}`;
}

/** A mark for each UTC day, oldest first. Worse days are taller, so the bar can be read without colour. */
export function UptimeBar({ days, large }: { days: readonly UptimeDay[]; large?: boolean }): Html {
  const tones = days.map(toneOf);
  const count = (...wanted: string[]): number => tones.filter((tone) => wanted.includes(tone)).length;
  const label = `Last ${days.length} UTC days: ${count('good')} without trouble, ${count('warn', 'bad')} with trouble, ${count('none')} without checks`;
  // A page has thousands of these, and they hold only our own words and numbers, so they are written as plain text.
  const marks = days.map((day, index) => `<i class="${tones[index]}" title="${describe(day)}"></i>`);
  return (
    <div class={large ? 'uptime large' : 'uptime'}>
      <div class="days" role="img" aria-label={label}>
        {raw(marks.join(''))}
      </div>
      {large && (
        <div class="axis">
          <span>{days[0] && formatDay(days[0].day)}</span>
          <span>Today (days are in UTC)</span>
        </div>
      )}
    </div>
  );
}
