import type { FailedCheck } from '../../../service/monitors/schemas.ts';
import { Card, type Html, Table } from '../../components/blocks.tsx';
import { ErrorDetail } from '../../components/check-report.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, formatMs, withoutTokens } from '../../format.ts';

const MAX_EXPANDED = 5;

export function FailedChecks({ checks, aside }: { checks: FailedCheck[]; aside: string }): Html | null {
  if (checks.length === 0) return null;
  const table = (shown: FailedCheck[]): Html => (
    <Table
      columns={['When', 'What it saw', 'Took']}
      rows={shown.map(({ checkedAt, code, message, detail, latencyMs }) => [
        <Time at={checkedAt} as="moment" />,
        [
          displayText(withoutTokens(message ?? '')),
          ' ',
          <span class="rule">{code}</span>,
          <ErrorDetail code={code} detail={detail} />,
        ],
        <span class="number">{formatMs(latencyMs)}</span>,
      ])}
    />
  );
  return (
    <Card title="Recent failed checks" aside={aside}>
      {table(checks.slice(0, MAX_EXPANDED))}
      {checks.length > MAX_EXPANDED && (
        <details class="entry">
          <summary>Earlier ones</summary>
          {table(checks.slice(MAX_EXPANDED))}
        </details>
      )}
    </Card>
  );
}
