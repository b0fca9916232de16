import type { Child } from 'hono/jsx';
import type { IncidentKind } from '../../../health/events.ts';
import type { IncidentDetail, MonitorView } from '../../../service/monitors/schemas.ts';
import { Badge, checkState, StateBadge } from '../../components/badge.tsx';
import { Card, type Html, Table } from '../../components/blocks.tsx';
import { CallOutcome } from '../../components/calls.tsx';
import { Advice, ErrorDetail } from '../../components/check-report.tsx';
import { Time } from '../../components/time.tsx';
import { displayText, formatCount, formatDuration, formatMs } from '../../format.ts';
import { WayOut } from './notices.tsx';

type Attempt = IncidentDetail['attempts'][number];

const KIND_EXPLANATIONS: Record<IncidentKind, string> = {
  outage: 'It counts as downtime from the first failed check, and closes after several good ones in a row.',
  drift: 'It is not downtime. It closes when you accept the change, or when the server goes back.',
  slow: 'The server answers, but slowly, so it is not downtime. It closes after two checks in time.',
  unstable: 'Only the time of the failed checks counts as downtime. It closes after 20 good checks in a row.',
  blind: 'The checks cannot see all of the server, so it is not downtime. It closes after two good checks.',
};

const NO_RESULT_REASONS: Partial<Record<Attempt['status'], string>> = {
  unreachable: 'The location did not answer.',
  offline: "The location's own network was out.",
};

const OVERDUE_EXPLANATION =
  'No check of it has counted for three intervals, so the time is lost coverage and not downtime. It closes after two checks that count.';

function explainIncident({ kind, code, attempts, startedAt, confirmedAt }: IncidentDetail): string {
  if (code === 'checks_overdue') return OVERDUE_EXPLANATION;
  if (attempts.length === 0 || kind === 'unstable') return KIND_EXPLANATIONS[kind];
  // `confirmedAt` is when the confirming check began, which is a moment before its probes did.
  const lastRound = attempts.find(({ checkedAt }) => checkedAt >= confirmedAt)?.round ?? Infinity;
  const confirming = attempts.filter(({ round }) => round <= lastRound);
  const checks = new Set(confirming.map(({ round }) => round)).size;
  const locations = new Set(confirming.map(({ location }) => location)).size;
  const span = formatDuration(Date.parse(confirmedAt) - Date.parse(startedAt));
  const agreed = locations > 1 ? ', to a majority of the locations that answered' : '';
  return `It opened after ${formatCount(checks, 'check')} had shown it over ${span}${agreed}. ${KIND_EXPLANATIONS[kind]}`;
}

function attemptDetails({ status, code, message, detail, calls, toolsHash, protocolVersion }: Attempt): Child {
  const reason = message ?? NO_RESULT_REASONS[status];
  if (reason)
    return [
      displayText(reason),
      ' ',
      code && <span class="rule">{code}</span>,
      !calls && <ErrorDetail code={code} detail={detail} />,
    ];
  return [
    toolsHash && ['Tool list ', <code>{toolsHash.slice(0, 8)}</code>],
    protocolVersion && <span class="muted"> over {displayText(protocolVersion, 40)}</span>,
  ];
}

function Attempts({ attempts }: { attempts: Attempt[] }): Html {
  const rows = attempts.map((attempt) => [
    <Time at={attempt.checkedAt} as="moment" />,
    attempt.location,
    attempt.slowMs ? <Badge tone="warn">Slow</Badge> : <StateBadge state={checkState(attempt.status, attempt.code)} />,
    attemptDetails(attempt),
    <span class="number">{formatMs(attempt.slowMs ?? attempt.latencyMs)}</span>,
  ]);
  return (
    <div class="attempts">
      <Table columns={['When', 'Location', 'Result', 'What it saw', 'Took']} rows={rows} />
    </div>
  );
}

export function Evidence({ incident, monitor }: { incident: IncidentDetail; monitor: MonitorView }): Html {
  const { kind, attempts, code, endedAt } = incident;
  // The calls of a slow check explain only a slow incident, and those of a failed check explain the others.
  const calls = attempts.findLast(({ calls, slowMs }) => calls && Boolean(slowMs) === (kind === 'slow'))?.calls;
  return (
    <Card title="Why this alert">
      {calls?.map((call) => (
        <CallOutcome call={call} />
      ))}
      {attempts.length > 0 && <Attempts attempts={attempts} />}
      <p class="muted">{explainIncident(incident)}</p>
      {!endedAt && (
        <div class="way-out">
          <Advice code={code} />
          <WayOut monitor={monitor} incident={incident} />
        </div>
      )}
    </Card>
  );
}
