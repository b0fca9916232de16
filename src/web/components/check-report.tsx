import type { Child } from 'hono/jsx';
import { DAY_MS } from '../../base/time.ts';
import type { Auth, CheckResult, Finding } from '../../probe/result.ts';
import { type ErrorCode, type Status, TRANSPORT_NAMES } from '../../probe/vocabulary.ts';
import { displayText, formatCount, formatMs, formatNumber } from '../format.ts';
import { useRenderContext } from '../render-context.ts';
import { ADVICE } from './advice.ts';
import { Badge, checkState, STATES, StateBadge } from './badge.tsx';
import { Facts, type Html, Notice } from './blocks.tsx';
import { Time } from './time.tsx';

/** A check, whether it was just made or read from the store. */
export type Check = Omit<CheckResult, 'tools'>;

const REGISTRATIONS = { cimd: 'Client ID metadata document', dcr: 'Dynamic registration' };
const PHASES = { dnsMs: 'DNS', connectMs: 'Connect', tlsMs: 'TLS', handshakeMs: 'Handshake', listMs: 'Tool list' };
const CERTIFICATE_WARNING_DAYS = 14;

export function Advice({ code }: { code: ErrorCode }): Html | null {
  return ADVICE[code] ? (
    <p class="advice">
      <strong>What to try:</strong> {ADVICE[code]}
    </p>
  ) : null;
}

/** The server's own words, or why a call failed. The service gives this to the server's owner alone. */
export function ErrorDetail({ code, detail }: { code: ErrorCode | null; detail?: string | null }): Html | null {
  if (!detail) return null;
  const text = displayText(detail, 600);
  return <p class="muted small prose">{code === 'mcp_call_failed' ? text : ['The server said: ', <q>{text}</q>]}</p>;
}

export function CheckError({
  check: { status, error, findings },
  owned,
}: {
  check: Check;
  owned?: boolean;
}): Html | null {
  return (
    error && (
      <Notice tone={STATES[checkState(status, error.code)].tone}>
        {displayText(error.message)} <span class="rule">{error.code}</span>
        {owned && <ErrorDetail {...error} />}
        {/* A finding of this severity comes with its own fix. */}
        {!findings.some(({ severity }) => severity === 'error') && <Advice code={error.code} />}
      </Notice>
    )
  );
}

export function Findings({ findings, status = 'up' }: { findings: readonly Finding[]; status?: Status }): Html {
  if (findings.length === 0) {
    return <p class="muted">{status === 'up' ? 'Nothing to fix.' : 'The check did not get far enough to tell.'}</p>;
  }
  return (
    <ul class="findings">
      {findings.map(({ id, severity, message, fix }) => (
        <li>
          <StateBadge state={severity} />
          <div>
            <p>
              {displayText(message)} <span class="rule">{id}</span>
            </p>
            <p class="muted">
              <strong>Fix:</strong> {displayText(fix)}
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}

export function authMethod({ auth, status }: Check): string | null {
  if (auth) return auth.method === 'oauth' ? 'OAuth' : 'Token';
  return status === 'up' || status === 'degraded' ? 'None' : null;
}

function oauthRows(auth: Auth): [string, Child][] {
  return [
    ['Issuer', displayText(auth.issuer ?? '', 300)],
    ['Client id', auth.registration.map((way) => REGISTRATIONS[way]).join(', ') || 'Must be arranged by hand'],
    ['PKCE', auth.pkce === null ? 'Unknown' : auth.pkce ? 'S256' : 'Not advertised'],
    ['Scopes', displayText(auth.scopes.join(', '), 600)],
  ];
}

function Certificate({ issuer, expiresAt }: NonNullable<Check['tls']>): Html {
  const days = Math.floor((Date.parse(expiresAt) - useRenderContext().now) / DAY_MS);
  return (
    <>
      Until <Time at={expiresAt} as="date" />{' '}
      {days < CERTIFICATE_WARNING_DAYS && (
        <Badge tone={days < 0 ? 'bad' : 'warn'}>{days < 0 ? 'Expired' : `${formatCount(days, 'day')} left`}</Badge>
      )}
      <div class="muted">{displayText(issuer, 200)}</div>
    </>
  );
}

const partName = (part: string): string => part.replace('resourceTemplates', 'resource templates');
const countOrNothing = (count: number | null): string | null => (count ? formatNumber(count) : null);

/** What a check learnt of the server. */
export function ServerFacts({ check }: { check: Check }): Html {
  const { server, protocolVersion, transport, capabilities, toolCount, auth, tls } = check;
  if (!protocolVersion && !auth && !tls) return <p class="muted">The check learnt nothing about the server.</p>;
  const rows: [string, Child][] = [
    ['Name', displayText(server?.name ?? '', 200)],
    ['Version', displayText(server?.version ?? '', 100)],
    ['Revision', displayText(protocolVersion ?? '', 100)],
    ['Transport', transport && TRANSPORT_NAMES[transport]],
    ['Capabilities', displayText(Object.keys(capabilities ?? {}).join(', '), 400)],
    ['Tools', toolCount === null ? null : formatNumber(toolCount)],
    ['Prompts', countOrNothing(check.promptCount)],
    ['Resources', countOrNothing(check.resourceCount)],
    ['Templates', countOrNothing(check.resourceTemplateCount)],
    ['Not read', check.unreadable?.map(partName).join(', ')],
    ['Only counted', check.countedOnly?.map(partName).join(', ')],
    ['Authorization', auth && authMethod(check)],
    ...(auth?.method === 'oauth' ? oauthRows(auth) : []),
    ['Certificate', tls && <Certificate {...tls} />],
  ];
  return <Facts rows={rows} />;
}

/** The phases of a check as a waterfall. */
export function Timings({ check: { timings } }: { check: Check }): Html {
  const phases = Object.entries(PHASES).flatMap(([key, label]) => {
    const ms = timings[key as keyof typeof PHASES];
    return ms === null ? [] : [{ label, ms }];
  });
  if (phases.length === 0) return <p class="muted">No phase was timed.</p>;
  const before = (index: number): number => phases.slice(0, index).reduce((sum, { ms }) => sum + ms, 0);
  const share = (ms: number): number => (ms / Math.max(1, before(phases.length))) * 98;
  return (
    <dl class="waterfall">
      {phases.map(({ label, ms }, index) => (
        <div>
          <dt>{label}</dt>
          <dd>
            <svg aria-hidden="true">
              <rect
                x={`${share(before(index)).toFixed(1)}%`}
                width={`${(share(ms) + 2).toFixed(1)}%`}
                height="100%"
                rx="2"
              />
            </svg>
            <span class="number">{formatMs(ms)}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}
