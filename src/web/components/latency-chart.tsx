import { DAY_MS, HOUR_MS } from '../../base/time.ts';
import type { IncidentSummary } from '../../health/events.ts';
import type { LatencyReport } from '../../service/monitors/schemas.ts';
import { formatCount, formatDay, formatMs } from '../format.ts';
import { useRenderContext } from '../render-context.ts';
import type { Html } from './blocks.tsx';
import { Time } from './time.tsx';

type LatencyPoint = LatencyReport['items'][number] & { periodIndex: number };
type Percentile = 'p50Ms' | 'p95Ms' | 'p99Ms';

const HEIGHT = 100;
const GRID = [0, 0.25, 0.5, 0.75, 1];

/** The top of the y axis, chosen so that each quarter of it is a round number. */
function axisMaximum(ms: number): number {
  const quarter = Math.max(1, ms / 4);
  const power = 10 ** Math.floor(Math.log10(quarter));
  return 4 * power * ([1, 2, 3, 5].find((step) => step * power >= quarter) ?? 10);
}

/** No line is drawn across a period without checks. */
function consecutiveRuns(points: LatencyPoint[]): LatencyPoint[][] {
  const runs: LatencyPoint[][] = [];
  for (const point of points) {
    if (runs.at(-1)?.at(-1)?.periodIndex === point.periodIndex - 1) runs.at(-1)?.push(point);
    else runs.push([point]);
  }
  return runs;
}

/** A point at the middle of each period, plus one at each end of the run so that a single period is visible. */
function coordinatesOf(run: LatencyPoint[], percentile: Percentile, top: number): string[] {
  return run.flatMap((point, index) => {
    const offsets = [...(index === 0 ? [0] : []), 0.5, ...(index === run.length - 1 ? [1] : [])];
    return offsets.map(
      (offset) => `${point.periodIndex + offset},${(HEIGHT * (1 - point[percentile] / top)).toFixed(1)}`,
    );
  });
}

interface ChartProps {
  report: LatencyReport;
  days: number;
  incidents: readonly IncidentSummary[];
}

/** The drawing stretches to any width, so its labels are HTML around it. One unit across is one period. */
export function LatencyChart({ report: { period, items }, days, incidents }: ChartProps): Html {
  const { now } = useRenderContext();
  const step = period === 'hour' ? HOUR_MS : DAY_MS;
  const periodCount = (days * DAY_MS) / step;
  const from = now - (now % step) - (periodCount - 1) * step;
  const periodIndexOf = (time: string | null): number => Math.max(-1, ((time ? Date.parse(time) : now) - from) / step);
  const points = items
    .map((item) => ({ ...item, periodIndex: periodIndexOf(item.startedAt) }))
    .filter(({ periodIndex }) => periodIndex >= 0);
  if (points.length === 0) return <p class="muted">No check has succeeded in this period.</p>;

  const top = axisMaximum(Math.max(...points.map(({ p99Ms }) => p99Ms)));
  const runs = consecutiveRuns(points);
  const line = (percentile: Percentile): string =>
    runs.map((run) => `M${coordinatesOf(run, percentile, top).join(' ')}`).join('');
  const band = runs.map(
    (run) => `M${[...coordinatesOf(run, 'p95Ms', top), ...coordinatesOf(run, 'p50Ms', top).reverse()].join(' ')}z`,
  );
  const outages = incidents.filter(({ kind, endedAt }) => kind === 'outage' && periodIndexOf(endedAt) > 0);
  const marks = outages.map(({ startedAt, endedAt }) => {
    return `M${Math.max(0, periodIndexOf(startedAt)).toFixed(2)},0V${HEIGHT}H${periodIndexOf(endedAt).toFixed(2)}V0z`;
  });
  const latest = points.at(-1) as LatencyPoint;
  const describePoint = ({ p50Ms, p95Ms, p99Ms }: LatencyPoint): string =>
    `median ${formatMs(p50Ms)}, p95 ${formatMs(p95Ms)}, p99 ${formatMs(p99Ms)}`;

  return (
    <div class="chart">
      <div class="scale" aria-hidden="true">
        {GRID.map((share) => (
          <span>{formatMs(top * (1 - share))}</span>
        ))}
      </div>
      <svg
        viewBox={`0 0 ${periodCount} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Latency by the ${period}. Latest: ${describePoint(latest)}`}
      >
        <path class="grid" d={GRID.map((share) => `M0,${share * HEIGHT}H${periodCount}`).join('')} />
        <path class="outage" d={marks.join('')} />
        <path class="band" d={band.join('')} />
        <path class="p99" d={line('p99Ms')} />
        <path class="p50" d={line('p50Ms')} />
        {points.map((point) => (
          <rect x={point.periodIndex} width="1" height={HEIGHT}>
            <title>
              {period === 'hour' ? <Time at={point.startedAt} /> : formatDay(Date.parse(point.startedAt))}
              {`: ${describePoint(point)} (${formatCount(point.checks, 'check')})`}
            </title>
          </rect>
        ))}
      </svg>
      <div class="axis">
        {[0, 0.5].map((share) => (
          <Time at={from + share * periodCount * step} as={days === 1 ? 'clock' : 'date'} />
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
