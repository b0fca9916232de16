import { DAY_MS, HOUR_MS } from '../../base/time.ts';
import type { IncidentSummary } from '../../health/events.ts';
import type { LatencyReport } from '../../service/monitors/schemas.ts';
import { formatDay, formatMs, plural } from '../format.ts';
import { useVisit } from '../visit.ts';
import type { Html } from './blocks.tsx';
import { Time } from './time.tsx';

type Summary = LatencyReport['items'][number] & { slot: number };
type Figure = 'p50Ms' | 'p95Ms' | 'p99Ms';

const HEIGHT = 100;
const GRID = [0, 0.25, 0.5, 0.75, 1];

/** A top for the axis whose quarters are round numbers. */
function ceiling(ms: number): number {
  const quarter = Math.max(1, ms / 4);
  const power = 10 ** Math.floor(Math.log10(quarter));
  return 4 * power * ([1, 2, 3, 5].find((step) => step * power >= quarter) ?? 10);
}

/** No line is drawn across a period without checks. */
function unbrokenRuns(summaries: Summary[]): Summary[][] {
  const runs: Summary[][] = [];
  for (const summary of summaries) {
    if (runs.at(-1)?.at(-1)?.slot === summary.slot - 1) runs.at(-1)?.push(summary);
    else runs.push([summary]);
  }
  return runs;
}

/** Through the middle of each period and on to the run's two edges, so that a lone period shows too. */
function pointsOf(run: Summary[], figure: Figure, top: number): string[] {
  return run.flatMap((summary, index) => {
    const offsets = [...(index === 0 ? [0] : []), 0.5, ...(index === run.length - 1 ? [1] : [])];
    return offsets.map((offset) => `${summary.slot + offset},${(HEIGHT * (1 - summary[figure] / top)).toFixed(1)}`);
  });
}

interface ChartProps {
  report: LatencyReport;
  days: number;
  incidents: readonly IncidentSummary[];
}

/** The drawing stretches to any width, so its labels are HTML around it. One unit across is one period. */
export function LatencyChart({ report: { period, items }, days, incidents }: ChartProps): Html {
  const { now } = useVisit();
  const step = period === 'hour' ? HOUR_MS : DAY_MS;
  const slots = (days * DAY_MS) / step;
  const from = now - (now % step) - (slots - 1) * step;
  const slotOf = (time: string | null): number => Math.max(-1, ((time ? Date.parse(time) : now) - from) / step);
  const summaries = items.map((item) => ({ ...item, slot: slotOf(item.startedAt) })).filter(({ slot }) => slot >= 0);
  if (summaries.length === 0) return <p class="muted">No check has succeeded in this period.</p>;

  const top = ceiling(Math.max(...summaries.map(({ p99Ms }) => p99Ms)));
  const runs = unbrokenRuns(summaries);
  const line = (figure: Figure): string => runs.map((run) => `M${pointsOf(run, figure, top).join(' ')}`).join('');
  const band = runs.map(
    (run) => `M${[...pointsOf(run, 'p95Ms', top), ...pointsOf(run, 'p50Ms', top).reverse()].join(' ')}z`,
  );
  const outages = incidents.filter(({ kind, endedAt }) => kind === 'outage' && slotOf(endedAt) > 0);
  const marks = outages.map(({ startedAt, endedAt }) => {
    return `M${Math.max(0, slotOf(startedAt)).toFixed(2)},0V${HEIGHT}H${slotOf(endedAt).toFixed(2)}V0z`;
  });
  const latest = summaries.at(-1) as Summary;
  const figures = ({ p50Ms, p95Ms, p99Ms }: Summary): string =>
    `median ${formatMs(p50Ms)}, p95 ${formatMs(p95Ms)}, p99 ${formatMs(p99Ms)}`;

  return (
    <div class="chart">
      <div class="scale" aria-hidden="true">
        {GRID.map((share) => (
          <span>{formatMs(top * (1 - share))}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${slots} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Latency by the ${period}. Latest: ${figures(latest)}`}
      >
        <path class="grid" d={GRID.map((share) => `M0,${share * HEIGHT}H${slots}`).join('')} />
        <path class="outage" d={marks.join('')} />
        <path class="band" d={band.join('')} />
        <path class="p99" d={line('p99Ms')} />
        <path class="p50" d={line('p50Ms')} />
        {summaries.map((summary) => (
          <rect x={summary.slot} width="1" height={HEIGHT}>
            <title>
              {period === 'hour' ? <Time at={summary.startedAt} /> : formatDay(Date.parse(summary.startedAt))}
              {`: ${figures(summary)} (${plural(summary.checks, 'check')})`}
            </title>
          </rect>
        ))}
      </svg>
      <div class="axis">
        {[0, 0.5].map((share) => (
          <Time at={from + share * slots * step} as={days === 1 ? 'clock' : 'date'} />
        ))}
        <span>Now</span>
      </div>
      <ul class="legend">
        <li class="p50">Median {formatMs(latest.p50Ms)}</li>
        <li class="band">p95 {formatMs(latest.p95Ms)}</li>
        <li class="p99">p99 {formatMs(latest.p99Ms)}</li>
        <li>in the latest {period}</li>
        {outages.length > 0 && <li class="outage">Outage</li>}
      </ul>
    </div>
  );
}
