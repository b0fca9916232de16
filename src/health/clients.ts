import type { Sha256 } from '../base/hash.ts';
import { jsonEqual } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { listOf } from '../base/quote.ts';
import { runYielding } from '../base/steps.ts';
import type { Reason } from '../compat/result.ts';
import { profileOf } from '../compat/server-profile.ts';
import { hasPrimarySource, isFatal, judgeClientsSteps } from '../compat/verdicts.ts';
import type { ClientId } from '../compat/vocabulary.ts';
import type { Observation } from '../probe/observation.ts';
import { withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Vote } from './verdict.ts';

// Only a thorough check sees enough to judge a client. A routine check only takes a fingerprint of the server, and
// asks for a thorough check when that is new. `Regression` and `ClientWatch` are stored, so their keys cannot change.

/** A rule that keeps a client from the server or from some of its tools, and did not at the baseline. */
interface Regression {
  client: ClientId;
  name: string;
  rule: string;
  /** The effect on the client, worded to complete "This change …". */
  news: string;
  message: string;
}

export interface ClientWatch {
  /** The ids of the rules that already applied at the baseline. */
  accepted: Partial<Record<ClientId, string[]>>;
  /** The regressions that the last thorough check found. */
  harms: Regression[];
  /** Known fingerprints: a thorough check followed each of them up and found no regression. */
  familiar: string[];
  /** The new fingerprint that is waiting for a thorough check. */
  stranger: { digest: string; traits: string[] } | null;
  /** The `RULES_VERSION` that `accepted` was judged by. Absent from what version 0.1.0 stored. */
  rulesVersion?: number;
}

interface ClientStep {
  watch: ClientWatch | null;
  /** Absent if no clients are watched. */
  vote?: Vote;
  /** The next check must be thorough. */
  needsThoroughCheck: boolean;
}

/** Enough for two protocol eras on a few replicas. */
const MAX_KNOWN_FINGERPRINTS = 8;

/** Raise it when a release adds rules: a problem that only a new rule sees is no change on the server. */
const RULES_VERSION = 2;

function describeEffect(reason: Reason): string | null {
  const target =
    reason.effect === 'tool'
      ? 'tools from working'
      : isFatal(reason) || reason.effect === 'setup'
        ? 'it working'
        : null;
  return target && `${hasPrimarySource(reason) ? 'stops' : 'is reported to stop'} ${target}`;
}

export function clientsVote(watch: ClientWatch | null): Vote {
  const first = watch?.harms[0];
  if (!first) return 'good';
  const sentences = [...groupBy(watch.harms, ({ news }) => news)].map(
    ([effect, group]) => `This change ${effect} in ${listOf([...new Set(group.map(({ name }) => name))], 'and')}.`,
  );
  return {
    key: watch.harms.map(({ client, rule }) => `${client}/${rule}`).join(),
    code: 'mcp_tools_changed',
    message: `${sentences.join(' ')} ${first.message}`,
  };
}

/** What both kinds of check see. If the server is unchanged, a thorough check has every trait of a routine one. */
function traitsOf({ result: { status, toolsHash, findings }, olderList }: Observation): string[] {
  return [
    status,
    ...[toolsHash, olderList?.hash].flatMap((hash) => hash?.slice(0, 16) ?? []),
    ...findings.map(({ id }) => id),
  ];
}

async function judge(
  before: ClientWatch | null,
  observation: Observation,
  { url, clients }: MonitorSettings,
): Promise<ClientWatch> {
  const verdicts = await runYielding(judgeClientsSteps(profileOf(observation, new URL(url)), clients));
  const watch: ClientWatch = { accepted: {}, harms: [], familiar: [], stranger: null, rulesVersion: RULES_VERSION };
  for (const { id, name, reasons } of verdicts) {
    const known = before?.accepted[id];
    const regressions = before?.harms.filter(({ client }) => client === id) ?? [];
    const isAccepted = (rule: string): boolean =>
      before?.rulesVersion === RULES_VERSION
        ? !known || known.includes(rule)
        : !regressions.some((it) => it.rule === rule);
    // A problem that was fixed leaves the baseline, so that it is a regression if it comes back.
    const accepted: string[] = [];
    // What was known of the client's opening stands if it could not be sent this time.
    if (reasons.some(({ rule }) => rule === 'opening-untried')) {
      if (isAccepted('opening')) accepted.push('opening');
      watch.harms.push(...regressions.filter(({ rule }) => rule === 'opening'));
    }
    for (const reason of reasons) {
      const { rule, message } = reason;
      const effect = describeEffect(reason);
      if (!effect) continue;
      if (isAccepted(rule)) accepted.push(rule);
      else watch.harms.push({ client: id, name, rule, news: effect, message: withoutPaths(message).slice(0, 500) });
    }
    watch.accepted[id] = accepted;
  }
  // Known fingerprints are dropped here: what passed against another baseline may not pass against this one.
  if (!before || watch.harms.length > 0 || !jsonEqual(before.accepted, watch.accepted)) return watch;
  // If the server changed again after the routine check, this check says nothing about the waiting fingerprint.
  const traits = traitsOf(observation);
  const judged = before.stranger?.traits.every((trait) => traits.includes(trait)) ? [before.stranger.digest] : [];
  return { ...watch, familiar: [...before.familiar, ...judged].slice(-MAX_KNOWN_FINGERPRINTS) };
}

function fingerprintOf({ result, evidence, memory }: Observation, sha256: Sha256): string {
  const { status, transport, protocolVersion, server, capabilities, toolsHash, auth, findings } = result;
  const parts = [
    status,
    transport,
    protocolVersion,
    server,
    capabilities,
    toolsHash,
    auth,
    evidence.pages,
    memory?.eras,
  ];
  return sha256(JSON.stringify([parts, findings.map(({ id }) => id)])).slice(0, 16);
}

/** What one check says of the clients that a monitor lists. */
export async function watchClients(
  before: ClientWatch | null,
  observation: Observation | null,
  { settings, thorough, sha256 }: { settings: MonitorSettings; thorough: boolean; sha256: Sha256 },
): Promise<ClientStep> {
  if (settings.clients.length === 0 || settings.drift_mode === 'off') return { watch: null, needsThoroughCheck: false };
  const status = observation?.result.status;
  const isConclusive = status === 'up' || observation?.list || (status === 'auth_required' && settings.expect_auth);
  if (!observation || !isConclusive) return { watch: before, vote: null, needsThoroughCheck: false };
  if (thorough) {
    const watch = await judge(before, observation, settings);
    // Only a new thorough check confirms a regression or its fix, so checks stay thorough while there is one.
    return { watch, vote: clientsVote(watch), needsThoroughCheck: watch.harms.length > 0 };
  }
  const digest = fingerprintOf(observation, sha256);
  if (before?.familiar.includes(digest)) return { watch: before, vote: 'good', needsThoroughCheck: false };
  const watch = before && { ...before, stranger: { digest, traits: traitsOf(observation) } };
  return { watch, vote: null, needsThoroughCheck: true };
}

/** Adds the current regressions to the baseline, once the owner has accepted them. */
export function acceptRegressions(watch: ClientWatch): ClientWatch {
  const accepted = { ...watch.accepted };
  for (const { client, rule } of watch.harms) accepted[client] = [...(accepted[client] ?? []), rule];
  return { ...watch, accepted, harms: [] };
}

/** After the owner changed the list of clients, or turned drift off. */
export function narrowWatch(watch: ClientWatch, { clients, drift_mode }: MonitorSettings): ClientWatch | null {
  if (clients.length === 0 || drift_mode === 'off') return null;
  const accepted = Object.fromEntries(clients.map((id) => [id, watch.accepted[id]]));
  return { ...watch, accepted, harms: watch.harms.filter(({ client }) => clients.includes(client)) };
}
