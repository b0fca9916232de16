import type { CallResult } from '../../probe/result.ts';
import { displayText, formatMs } from '../format.ts';
import { Badge } from './badge.tsx';
import type { Html } from './blocks.tsx';

/** One call's outcome and latency, and below them why it failed. */
export function CallOutcome({ call: { name, ok, latencyMs, message } }: { call: CallResult }): Html {
  return (
    <div class="call">
      <p>
        <code>{displayText(name, 200)}</code>{' '}
        <Badge tone={ok ? 'good' : 'bad'}>{ok ? 'Passed' : latencyMs === null ? 'Not sent' : 'Failed'}</Badge>{' '}
        {latencyMs !== null && <span class="muted number">{formatMs(latencyMs)}</span>}
      </p>
      {message && <p class="prose">{displayText(message)}</p>}
    </div>
  );
}
