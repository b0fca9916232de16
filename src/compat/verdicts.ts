import { getOrCreate } from '../base/memo.ts';
import { runSync, runYielding, type Steps } from '../base/steps.ts';
import { formatNames, label } from '../probe/findings/catalogue.ts';
import type { Observation } from '../probe/observation.ts';
import type { Client, Rule } from './client.ts';
import { CLIENTS } from './clients/all.ts';
import { COMMON_RULES, openingRulesFor, unknownRulesFor } from './common-rules.ts';
import { tokenOnly, toolsBehindAuth, wantsOAuth } from './conditions/authorization.ts';
import type { Condition, Match } from './conditions/condition.ts';
import { openingRefused } from './conditions/openings.ts';
import type { ClientVerdict, ConnectResult, Reason } from './result.ts';
import { profileOf, type ServerProfile } from './server-profile.ts';
import { connectionOf, NO_STDIO_SETUP, type Setup } from './setup.ts';
import { type ClientView, eraOf, viewSteps } from './view.ts';
import { CLIENT_IDS, type ClientId, EFFECTS, type Effect, type Strength, type Verdict } from './vocabulary.ts';

const MAX_TOOLS_NAMED = 20;
const HEDGES: Partial<Record<Strength, string>> = {
  report: 'It is reported that ',
  '2nd': 'It is reported that ',
  inference: 'We infer that ',
};

type ActiveRule = Rule & { effect: Effect };

const activeRules = new Map<ClientId, ActiveRule[]>();

/** The rules that can give this client a reason. */
function rulesOf(id: ClientId): ActiveRule[] {
  return getOrCreate(activeRules, id, () =>
    [...COMMON_RULES, ...CLIENTS[id].rules, ...openingRulesFor(CLIENTS[id]), ...unknownRulesFor(CLIENTS[id])].filter(
      (rule): rule is ActiveRule => rule.effect !== 'fine' && rule.effect !== 'lifted',
    ),
  );
}

export const hasPrimarySource = ({ strength }: Pick<Reason, 'strength'>): boolean =>
  strength === 'code' || strength === 'doc';
export const isFatal = ({ effect }: Reason): boolean =>
  effect === 'server' || effect === 'request' || effect === 'sign-in';

/** A reason gets the verdict of the first row that it matches. The client gets that of its highest-ranked reason. */
const RANKS: [Verdict, (reason: Reason, condition: Condition) => boolean][] = [
  ['fails', (reason) => isFatal(reason) && hasPrimarySource(reason)],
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

export interface Ranked {
  reason: Reason;
  topic: string;
  /** Every tool at fault, of which `reason` names only the first. */
  tools: readonly string[];
  /** A row of `RANKS`. */
  rank: number;
}

function reasonFor(rule: ActiveRule, { problem, fix }: Condition, match: Match, client: Client): Reason {
  const { id, effect, consequence, source, date, strength } = rule;
  const tools = [...new Set(match.tools)];
  const document = match.document === undefined ? null : label(match.document, 300);
  const hedge = effect === 'unknown' ? '' : (HEDGES[strength] ?? '');
  const what = [problem, match.detail];
  const where = [tools.length > 0 && `See ${formatNames(tools)}.`, document && `See ${document}`];
  const sentences = (...parts: unknown[]): string => parts.filter(Boolean).join(' ');
  return {
    rule: id,
    effect,
    message: sentences(...what, consequence && `${hedge}${client.name} ${consequence}.`, ...where),
    problem: sentences(...what, ...where),
    consequence:
      consequence && hedge ? `${consequence} (${strength === 'inference' ? 'inferred' : 'reported'})` : consequence,
    fix,
    tools: tools.slice(0, MAX_TOOLS_NAMED).map((name) => label(name)),
    document,
    source,
    date,
    strength,
  };
}

const mostSevereFirst = (a: Ranked, b: Ranked): number =>
  a.rank - b.rank || EFFECTS.indexOf(a.reason.effect) - EFFECTS.indexOf(b.reason.effect);

function* reasonsIn(client: Client, view: ClientView): Steps<Ranked[]> {
  const ranked: Ranked[] = [];
  for (const rule of rulesOf(client.id)) {
    for (const condition of rule.when) {
      const match = condition.find(view);
      yield;
      if (!match) continue;
      const reason = reasonFor(rule, condition, match === true ? {} : match, client);
      const rank = RANKS.findIndex(([, fits]) => fits(reason, condition));
      ranked.push({ reason, rank, topic: condition.topic, tools: (match !== true && match.tools) || [] });
    }
  }
  // A rule that knows why the client cannot connect says more than the failed opening does.
  const isExplained = ranked.some(({ topic, rank }) => rank === 0 && topic !== openingRefused.topic);
  return ranked.filter(({ topic }) => !isExplained || topic !== openingRefused.topic).sort(mostSevereFirst);
}

/** What still stands in a client's way at a server that the user has credentials for. */
function authorizationReasons({ ranked }: Judgement): Ranked[] {
  return ranked.filter(({ topic, reason }) => {
    const isAtHand = (topic === tokenOnly.topic || topic === wantsOAuth.topic) && reason.effect === 'setup';
    return topic !== toolsBehindAuth.topic && !isAtHand;
  });
}

/** The additional problems that a client would have if its optional 2026-07-28 support were switched on. */
function* optInNotes(client: Client, view: ClientView, known: readonly Ranked[]): Steps<Reason[]> {
  return (yield* reasonsIn(client, view))
    .map(({ reason }) => reason)
    .filter(({ rule, effect }) => effect !== 'note' && !known.some(({ reason }) => reason.rule === rule))
    .map((reason) => ({ ...reason, effect: 'note', message: `Only with 2026-07-28 switched on: ${reason.message}` }));
}

/** What the rules say of one client. */
export interface Judgement {
  client: Client;
  view: ClientView;
  /** The most severe first. */
  ranked: Ranked[];
  /** What it would meet in a mode that is off by default. They have no bearing on the verdict. */
  notes: Reason[];
}

export function* applyRulesSteps(profile: ServerProfile, ids: readonly ClientId[]): Steps<Judgement[]> {
  const tests = ids.flatMap(rulesOf).flatMap(({ when }) => when.flatMap(({ test }) => test ?? []));
  const viewOf = yield* viewSteps(profile, [...new Set(tests)]);
  const anonymous = profile.anonymous ? yield* applyRulesSteps(profile.anonymous, ids) : [];
  const judgements: Judgement[] = [];
  for (const id of new Set(ids)) {
    const client = CLIENTS[id];
    const view = viewOf(client, eraOf(profile, client));
    const own = yield* reasonsIn(client, view);
    const ofAuthorization = anonymous.filter((it) => it.client === client).flatMap(authorizationReasons);
    const isNew = ({ reason }: Ranked): boolean => !own.some((it) => it.reason.rule === reason.rule);
    const ranked = [...own, ...ofAuthorization.filter(isNew)].sort(mostSevereFirst);
    let notes: Reason[] = [];
    if (client.stateless === 'opt-in' && view.era === 'handshake') {
      const switchedOn: Client = { ...client, stateless: 'preferred' };
      notes = yield* optInNotes(client, viewOf(switchedOn, eraOf(profile, switchedOn)), ranked);
    }
    judgements.push({ client, view, ranked, notes });
  }
  return judgements;
}

export function verdictOf({ ranked: [worst] }: Judgement): Verdict {
  return (worst && RANKS[worst.rank]?.[0]) ?? 'works';
}

function setupOf({ client, view }: Judgement, { stdio }: ServerProfile): Setup {
  if (!stdio) return client.setup(connectionOf(view));
  return client.stdioSetup?.({ name: view.label, ...stdio }) ?? NO_STDIO_SETUP;
}

function toClientVerdict(judgement: Judgement, profile: ServerProfile): ClientVerdict {
  const { client, view, ranked, notes } = judgement;
  const setup = setupOf(judgement, profile);
  return {
    id: client.id,
    name: client.name,
    version: client.version,
    verdict: verdictOf(judgement),
    reasons: [...ranked.map(({ reason }) => reason), ...notes],
    signIn: view.route,
    setup: setup.text,
    setupFormat: setup.format,
    setupHint: setup.hint,
  };
}

/** `judgeClients`, with a step for each tool and condition. */
export function* judgeClientsSteps(
  profile: ServerProfile,
  ids: readonly ClientId[] = CLIENT_IDS,
): Steps<ClientVerdict[]> {
  return (yield* applyRulesSteps(profile, ids)).map((judgement) => toClientVerdict(judgement, profile));
}

/** A verdict for each client, in the order given. Pure: the same profile always gives the same verdicts. */
export function judgeClients(profile: ServerProfile, ids?: readonly ClientId[]): ClientVerdict[] {
  return runSync(judgeClientsSteps(profile, ids));
}

/** The result of a thorough check of `url` that sent the clients' openings, with the verdicts. */
export async function connectResult(
  observation: Observation,
  url: URL,
  { clients, include_tools }: { clients?: readonly ClientId[]; include_tools?: boolean },
  more: Pick<ServerProfile, 'anonymous' | 'stdio'> = {},
): Promise<ConnectResult> {
  const verdicts = await runYielding(judgeClientsSteps({ ...profileOf(observation, url), ...more }, clients));
  return { ...observation.result, ...(include_tools && observation.snapshot?.read()), clients: verdicts };
}
