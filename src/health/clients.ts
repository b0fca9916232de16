import type { Sha256 } from '../base/hash.ts';
import { jsonEqual } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { listOf } from '../base/quote.ts';
import { runYielding } from '../base/steps.ts';
import type { Reason } from '../compat/result.ts';
import { profileOf } from '../compat/server-profile.ts';
import { isFatal, isFirm, judgeClientsSteps } from '../compat/verdicts.ts';
import type { ClientId } from '../compat/vocabulary.ts';
import type { Observation } from '../probe/observation.ts';
import { withoutPaths } from './monitor-secrets.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Vote } from './verdict.ts';

// Only a thorough check sees enough to judge a client. A routine one merely notices that the server looks new.

/** A rule that keeps a client from the server or from some of its tools, and did not at the baseline. */
interface Harm {
  client: ClientId;
  name: string;
  rule: string;
  /** Completes "This change …". */
  news: string;
  message: string;
}

export interface ClientWatch {
  /** The ids of the rules that already held at the baseline. */
  accepted: Partial<Record<ClientId, string[]>>;
  harms: Harm[];
  /** Digests of routine checks that a thorough one has followed up, and found harmless. */
  familiar: string[];
  /** The routine check that awaits that. */
  stranger: { digest: string; traits: string[] } | null;
}

interface ClientSighting {
  watch: ClientWatch | null;
  /** Absent if no clients are watched. */
  vote?: Vote;
  /** The next check must be thorough. */
  lookCloser: boolean;
}

/** Enough for two eras on a few replicas. */
const MAX_FAMILIAR = 8;

function newsOf(reason: Reason): string | null {
  const harm =
    reason.effect === 'tool'
      ? 'tools from working'
      : isFatal(reason) || reason.effect === 'setup'
        ? 'it working'
        : null;
  return harm && `${isFirm(reason) ? 'stops' : 'is reported to stop'} ${harm}`;
}

export function clientsVote(watch: ClientWatch | null): Vote {
  const first = watch?.harms[0];
  if (!first) return 'good';
  const sentences = [...groupBy(watch.harms, ({ news }) => news)].map(
    ([news, harms]) => `This change ${news} in ${listOf([...new Set(harms.map(({ name }) => name))], 'and')}.`,
  );
  return {
    key: watch.harms.map(({ client, rule }) => `${client}/${rule}`).join(),
    code: 'mcp_tools_changed',
    message: `${sentences.join(' ')} ${first.message}`,
  };
}

/** A thorough check of an unchanged server has every trait of a routine one. */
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
  const watch: ClientWatch = { accepted: {}, harms: [], familiar: [], stranger: null };
  for (const { id, name, reasons } of verdicts) {
    const known = before?.accepted[id];
    // What was mended leaves the baseline, so that it is news if it comes back.
    const accepted: string[] = [];
    for (const reason of reasons) {
      const { rule, message } = reason;
      const news = newsOf(reason);
      if (!news) continue;
      if (!known || known.includes(rule)) accepted.push(rule);
      else watch.harms.push({ client: id, name, rule, news, message: withoutPaths(message).slice(0, 500) });
    }
    watch.accepted[id] = accepted;
  }
  // What was harmless against another baseline may not be against this one.
  if (!before || watch.harms.length > 0 || !jsonEqual(before.accepted, watch.accepted)) return watch;
  // The server may have changed again since, and then the stranger has not been judged.
  const traits = traitsOf(observation);
  const judged = before.stranger?.traits.every((trait) => traits.includes(trait)) ? [before.stranger.digest] : [];
  return { ...watch, familiar: [...before.familiar, ...judged].slice(-MAX_FAMILIAR) };
}

function digestOf({ result, evidence, memory }: Observation, sha256: Sha256): string {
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
): Promise<ClientSighting> {
  if (settings.clients.length === 0 || settings.drift_mode === 'off') return { watch: null, lookCloser: false };
  const status = observation?.result.status;
  const isTelling = status === 'up' || observation?.list || (status === 'auth_required' && settings.expect_auth);
  if (!observation || !isTelling) return { watch: before, vote: null, lookCloser: false };
  if (thorough) {
    const watch = await judge(before, observation, settings);
    // A harm is confirmed, and later seen to be mended, by fresh evidence alone.
    return { watch, vote: clientsVote(watch), lookCloser: watch.harms.length > 0 };
  }
  const digest = digestOf(observation, sha256);
  if (before?.familiar.includes(digest)) return { watch: before, vote: 'good', lookCloser: false };
  const watch = before && { ...before, stranger: { digest, traits: traitsOf(observation) } };
  return { watch, vote: null, lookCloser: true };
}

/** After the owner accepted what the clients now meet. */
export function acceptHarms(watch: ClientWatch): ClientWatch {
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
