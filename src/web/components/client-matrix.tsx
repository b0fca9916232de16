import type { ClientVerdict, Reason } from '../../compat/result.ts';
import { ROUTE_WORDS, STRENGTH_WORDS, VERDICT_WORDS, type Verdict } from '../../compat/vocabulary.ts';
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

function ReasonItem({ reason: { message, fix, strength, source, date } }: { reason: Reason }): Html {
  return (
    <li>
      <p>{message}</p>
      <p>
        <strong>Fix:</strong> {fix}
      </p>
      <p class="muted small">
        {STRENGTH_WORDS[strength]}: {source} ({date})
      </p>
    </li>
  );
}

function ClientEntry({ client }: { client: ClientVerdict }): Html {
  const { id, name, version, verdict, reasons, signIn, setup, setupHint } = client;
  const route = signIn && `Authorization: ${ROUTE_WORDS[signIn]}.`;
  return (
    <details class="entry client" data-client={id} data-verdict={verdict}>
      <summary>
        <strong>{name}</strong>
        <span class="outcome">
          <Badge tone={TONES[verdict]}>{capitalize(VERDICT_WORDS[verdict])}</Badge>
        </span>
        <span class="gist">{verdict === 'works' ? signIn !== 'none' && route : reasons[0]?.message}</span>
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

/** A row for each client, which opens to its reasons and its setup. */
export function ClientMatrix({ clients }: { clients: readonly ClientVerdict[] }): Html {
  return (
    <div class="entries">
      {clients.map((client) => (
        <ClientEntry client={client} />
      ))}
    </div>
  );
}
