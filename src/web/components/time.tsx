import { formatDay, formatDuration } from '../format.ts';
import { useRenderContext } from '../render-context.ts';
import type { Html } from './blocks.tsx';

/** `ago` is "5 min ago". The others are written in UTC, and the script moves them to the viewer's zone. */
type TimeStyle = 'full' | 'ago' | 'date' | 'clock' | 'seconds' | 'moment';

function relative(ms: number): string {
  if (Math.abs(ms) < 1500) return 'just now';
  return ms > 0 ? `${formatDuration(ms, 1)} ago` : `in ${formatDuration(-ms, 1)}`;
}

export function Time({ at, as = 'full' }: { at: string | number; as?: TimeStyle }): Html {
  const { now } = useRenderContext();
  const date = new Date(at);
  const iso = date.toISOString();
  const texts: Record<TimeStyle, () => string> = {
    full: () => `${formatDay(+date)}, ${date.getUTCFullYear()}, ${iso.slice(11, 16)}`,
    ago: () => relative(now - +date),
    date: () => `${formatDay(+date)}, ${date.getUTCFullYear()}`,
    clock: () => iso.slice(11, 16),
    moment: () => `${formatDay(+date)}, ${iso.slice(11, 19)}`,
    seconds: () => iso.slice(11, 19),
  };
  return (
    <time datetime={iso} data-as={as}>
      {texts[as]()}
    </time>
  );
}
