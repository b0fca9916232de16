import type { CallResult } from '../../probe/result.ts';
import { displayText, formatMs } from '../format.ts';
import { Badge } from './badge.tsx';
import { type Html, Table } from './blocks.tsx';

export function CallBadge({ call: { ok, latencyMs } }: { call: Pick<CallResult, 'ok' | 'latencyMs'> }): Html {
  if (ok) return <Badge tone="good">Passed</Badge>;
  return <Badge tone="bad">{latencyMs === null ? 'Not sent' : 'Failed'}</Badge>;
}

export function CallTable({ calls }: { calls: readonly CallResult[] }): Html {
  const rows = calls.map((call) => [
    <code>{displayText(call.name, 200)}</code>,
    <>
      <CallBadge call={call} /> <span class="prose">{displayText(call.message ?? '')}</span>
    </>,
    <span class="number">{formatMs(call.latencyMs)}</span>,
  ]);
  return <Table columns={['Call', 'Outcome', 'Took']} rows={rows} />;
}
