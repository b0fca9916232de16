import type { ClientVerdict, Reason } from '../../compat/result.ts';
import { shareReasons, sourceOf } from '../../compat/shared-reasons.ts';
import { ROUTE_WORDS, VERDICT_WORDS, type Verdict } from '../../compat/vocabulary.ts';
import { capitalize } from '../format.ts';
import { Badge } from './badge.tsx';
import { CodeBlock, type Html, type Tone } from './blocks.tsx';

const TONES: Record<Verdict, Tone> = {
  works: 'good',
  needs_setup: 'info',
  partial: 'warn',
  fails: 'bad',
  unknown: 'idle',
};

function ReasonItem({ reason }: { reason: Reason }): Html {
  const { message, fix } = reason;
  return (
    <li>
      <p>{message}</p>
      <p>
        <strong>Fix:</strong> {fix}
      </p>
      <p class="muted small">{sourceOf(reason)}</p>
    </li>
  );
}

/** `shared` holds the problems that are said once, above the rows. */
function ClientEntry({ client, shared }: { client: ClientVerdict; shared: ReadonlySet<string> }): Html {
  const { id, name, version, verdict, reasons, signIn, setup, setupHint } = client;
  const route = signIn && `Authorization: ${ROUTE_WORDS[signIn]}.`;
  const problems = reasons.filter(({ effect }) => effect !== 'note');
  const own = problems.find(({ problem }) => !shared.has(problem));
  const otherwise = problems.length > 0 ? 'For the reason above.' : verdict === 'unknown' && 'No problem found so far.';
  return (
    <details class="entry client" data-client={id} data-verdict={verdict}>
      <summary>
        <strong>{name}</strong>
        <span class="outcome">
          <Badge tone={TONES[verdict]}>{capitalize(VERDICT_WORDS[verdict])}</Badge>
        </span>
        <span class="gist">{own?.message ?? ((signIn !== 'none' && route) || otherwise)}</span>
      </summary>
      <div class="stack tight">
        {reasons.length > 0 && (
          <ul class="reasons">
            {reasons.map((reason) => (
              <ReasonItem reason={reason} />
            ))}
          </ul>
        )}
        <p>
          {route} {setupHint}
        </p>
        <CodeBlock text={setup} copy />
        <p class="muted small">Judged for: {version}</p>
      </div>
    </details>
  );
}

/** What holds for most clients, and then a row for each, which opens to its reasons and its setup. */
export function ClientMatrix({ clients }: { clients: readonly ClientVerdict[] }): Html {
  const common = shareReasons(clients).filter((reason) => reason.clients.length > Math.max(1, clients.length / 2));
  const shared = new Set(common.map(({ problem }) => problem));
  return (
    <>
      {common.map(({ problem, fix, clients: names }) => (
        <p data-shared-reason>
          <strong>{names.length === clients.length ? 'Every client' : `${names.length} clients`}:</strong> {problem}{' '}
          {fix}
        </p>
      ))}
      <div class="entries">
        {clients.map((client) => (
          <ClientEntry client={client} shared={shared} />
        ))}
      </div>
    </>
  );
}
