import { getOrCreate } from '../base/memo.ts';
import { runSync, runYielding, type Steps } from '../base/steps.ts';
import { label, nameSome } from '../probe/findings/catalogue.ts';
import type { Observation } from '../probe/observation.ts';
import type { Client, Rule } from './client.ts';
import { CLIENTS } from './clients/all.ts';
import type { Condition, Hit } from './conditions/condition.ts';
import { COMMON_RULES, gapsOf } from './hazards.ts';
import type { ClientVerdict, ConnectResult, Reason } from './result.ts';
import { profileOf, type ServerProfile } from './server-profile.ts';
import { connectionOf } from './setup.ts';
import { eraOf, offersStateless, type View, viewSteps } from './view.ts';
import { CLIENT_IDS, type ClientId, EFFECTS, type Effect, type Verdict } from './vocabulary.ts';

const MAX_TOOLS_NAMED = 20;

type LiveRule = Rule & { effect: Effect };

const liveRules = new Map<ClientId, LiveRule[]>();

/** The rules that can give this client a reason. */
function rulesOf(id: ClientId): LiveRule[] {
  return getOrCreate(liveRules, id, () =>
    [...COMMON_RULES, ...CLIENTS[id].rules, ...gapsOf(CLIENTS[id])].filter(
      (rule): rule is LiveRule => rule.effect !== 'fine' && rule.effect !== 'lifted',
    ),
  );
}

export const isFirm = ({ strength }: Pick<Reason, 'strength'>): boolean => strength === 'code' || strength === 'doc';
export const isFatal = ({ effect }: Reason): boolean =>
  effect === 'server' || effect === 'request' || effect === 'sign-in';

/** The first row that a reason fits gives its verdict, and the reason that fits the earliest row gives the client's. */
const RANKS: [Verdict, (reason: Reason, condition: Condition) => boolean][] = [
  ['fails', (reason) => isFatal(reason) && isFirm(reason)],
  // What may stop the connection outweighs what would happen after it.
  [
    'unknown',
    (reason, { incidental }) =>
      isFatal(reason) || (reason.effect === 'unknown' && reason.tools.length === 0 && !incidental),
  ],
  ['partial', ({ effect }) => effect === 'tool' || effect === 'cut'],
  ['needs_setup', ({ effect }, { incidental }) => effect === 'setup' && !incidental],
  ['unknown', ({ effect }) => effect === 'unknown'],
  ['needs_setup', ({ effect }) => effect === 'setup'],
  ['works', () => true],
];

interface Ranked {
  reason: Reason;
  /** A row of `RANKS`. */
  rank: number;
}

function reasonFor(rule: LiveRule, { problem, fix }: Condition, hit: Hit, client: Client): Reason {
  const { id, effect, does, source, date, strength } = rule;
  const tools = [...new Set(hit.tools)];
  const document = hit.document === undefined ? null : label(hit.document, 300);
  const isHearsay = !isFirm(rule) && effect !== 'unknown';
  const sentences = [
    problem,
    hit.detail,
    does && `${isHearsay ? 'It is reported that ' : ''}${client.name} ${does}.`,
    tools.length > 0 && `See ${nameSome(tools)}.`,
    document && `See ${document}`,
  ];
  return {
    rule: id,
    effect,
    message: sentences.filter(Boolean).join(' '),
    fix,
    tools: tools.slice(0, MAX_TOOLS_NAMED).map((name) => label(name)),
    document,
    source,
    date,
    strength,
  };
}

/** The gravest first. */
function* reasonsIn(client: Client, view: View): Steps<Ranked[]> {
  const ranked: Ranked[] = [];
  for (const rule of rulesOf(client.id)) {
    for (const condition of rule.when) {
      const hit = condition.find(view);
      yield;
      if (!hit) continue;
      const reason = reasonFor(rule, condition, hit === true ? {} : hit, client);
      ranked.push({ reason, rank: RANKS.findIndex(([, fits]) => fits(reason, condition)) });
    }
  }
  return ranked.sort((a, b) => a.rank - b.rank || EFFECTS.indexOf(a.reason.effect) - EFFECTS.indexOf(b.reason.effect));
}

/** What would go wrong besides, were 2026-07-28 switched on in a client that does without it. */
function* optInNotes(client: Client, view: View, known: readonly Reason[]): Steps<Reason[]> {
  return (yield* reasonsIn(client, view))
    .map(({ reason }) => reason)
    .filter(({ rule, effect }) => effect !== 'note' && !known.some((reason) => reason.rule === rule))
    .map((reason) => ({ ...reason, effect: 'note', message: `Only with 2026-07-28 switched on: ${reason.message}` }));
}

/** `judgeClients`, with a step for each tool and condition. */
export function* judgeClientsSteps(
  subject: ServerProfile,
  ids: readonly ClientId[] = CLIENT_IDS,
): Steps<ClientVerdict[]> {
  const tests = ids.flatMap(rulesOf).flatMap(({ when }) => when.flatMap(({ test }) => test ?? []));
  const viewOf = yield* viewSteps(subject, [...new Set(tests)]);
  const verdicts: ClientVerdict[] = [];
  for (const id of new Set(ids)) {
    const client = CLIENTS[id];
    const view = viewOf(client, eraOf(subject, client));
    const ranked = yield* reasonsIn(client, view);
    const reasons = ranked.map(({ reason }) => reason);
    if (client.stateless === 'opt-in' && view.era === 'handshake') {
      const switchedOn = viewOf(
        { ...client, stateless: 'preferred' },
        offersStateless(subject) ? 'stateless' : 'handshake',
      );
      reasons.push(...(yield* optInNotes(client, switchedOn, reasons)));
    }
    const setup = client.setup(connectionOf(view));
    verdicts.push({
      id,
      name: client.name,
      version: client.version,
      verdict: (ranked[0] && RANKS[ranked[0].rank]?.[0]) ?? 'works',
      reasons,
      signIn: view.route,
      setup: setup.text,
      setupFormat: setup.format,
      setupHint: setup.hint,
    });
  }
  return verdicts;
}

/** A verdict for each client, in the order given. Pure: the same subject always gives the same verdicts. */
export function judgeClients(subject: ServerProfile, ids?: readonly ClientId[]): ClientVerdict[] {
  return runSync(judgeClientsSteps(subject, ids));
}

/** The result of a thorough check of `url`, with the verdicts. */
export async function connectResult(
  observation: Observation,
  url: URL,
  { clients, include_tools }: { clients?: readonly ClientId[]; include_tools?: boolean },
): Promise<ConnectResult> {
  const subject = profileOf(observation, url);
  const tools = include_tools && subject.tools && { tools: [...subject.tools] };
  return { ...observation.result, ...tools, clients: await runYielding(judgeClientsSteps(subject, clients)) };
}
