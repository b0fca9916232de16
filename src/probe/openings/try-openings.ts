import pLimit from 'p-limit';
import { jsonEqual, jsonKey } from '../../base/json.ts';
import { getOrCreate, groupBy } from '../../base/memo.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { worstFindingFirst } from '../findings/catalogue.ts';
import { OPENING_FINDINGS } from '../findings/openings.ts';
import { DEFAULT_TIMEOUT_MS } from '../limits.ts';
import type { Observation, ProbeSettings } from '../observation.ts';
import { HANDSHAKE_REVISIONS, STATELESS_REVISION } from '../vocabulary.ts';
import type { Opening, OpeningOutcome } from './opening.ts';
import type { OpeningToSend, Replay } from './replay.ts';

/** Each holds two connections at most: a request, and its GET stream. */
const SESSIONS_AT_ONCE = 3;
/** An opening may take this many times as long as the check did to read the tools. */
const MAX_LATENCY_MULTIPLE = 4;
/** These failures are about our own check, and say nothing of what a client meets. */
const INCONCLUSIVE: readonly string[] = ['rate_limited', 'bot_challenge', 'limit_exceeded', 'blocked_target'];

type Send = (opening: OpeningToSend, timeoutMs: number) => Promise<Replay>;

/** An opening is sent only in an era that the server speaks. */
export function eraWorks({ revision }: Opening, { eras, discover }: Observation['evidence']): boolean {
  return revision === STATELESS_REVISION ? discover === 'works' : eras.handshake === 'works';
}

/** The check read no list in this era, but a client that passes over bad entries may. */
function mayReadMalformedList(opening: Opening, { result, evidence }: Observation): boolean {
  const isMalformed = evidence.eras.handshake === 'invalid' && result.error?.code === 'mcp_protocol_error';
  return isMalformed && opening.skipsNamelessTools === true && opening.revision !== STATELESS_REVISION;
}

/** Equal for openings that send the same to a server that does not change its session id. */
const requestsKey = ({ keepsFirstSessionId: _, ...opening }: Opening): string => jsonKey(opening);

/** An opening like the check's own, which the server has just accepted. */
function controlFor(revision: string, { handshake }: Observation['evidence']): Opening {
  return {
    revision: revision === STATELESS_REVISION ? revision : (handshake?.offered ?? revision),
    capabilities: {},
    ids: [1, 2],
    acceptEncoding: 'gzip, br',
    decodes: ['gzip', 'deflate', 'br'],
    getStream: 'never',
    keepsFirstSessionId: true,
  };
}

function firstPage({ list, olderList, evidence }: Observation, { revision }: Opening): Tool[] {
  const older = revision === STATELESS_REVISION ? null : olderList;
  return (older ?? list)?.read().slice(0, (older ?? evidence).pages[0]) ?? [];
}

function outcomeOf(replay: Replay, known: Tool[]): OpeningOutcome {
  const { failure, findings, tools, skippedTools, resumedAfterBreak } = replay;
  const ids = findings.map(({ id }) => id).sort();
  if (failure) return { failure: { step: failure.step, message: failure.cause.message }, findings: ids };
  const outcome = {
    failure: null,
    findings: ids,
    ...(skippedTools && { skippedTools }),
    ...(resumedAfterBreak && { resumedAfterBreak }),
  };
  if (jsonEqual(tools, known)) return outcome;
  const byName = groupBy(known, ({ name }) => name);
  const listed = new Set(tools.map(({ name }) => name));
  return {
    ...outcome,
    otherTools: tools.filter((tool) => !byName.get(tool.name)?.some((other) => jsonEqual(tool, other))),
    missingTools: [...byName.keys()].filter((name) => !listed.has(name)),
  };
}

/**
 * Sends each distinct opening of `settings.openings` to a server that the check has just read, and adds the outcomes
 * to the observation. A failure counts only if it happens again with no other session open, and the check's own
 * opening still works. Otherwise it may be down to a limit on sessions, or to chance.
 */
export async function tryOpenings(observation: Observation, settings: ProbeSettings, send: Send): Promise<Observation> {
  const { result } = observation;
  const evidence = { ...observation.evidence, eras: { ...observation.evidence.eras } };
  const timeoutMs = settings.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const allowedMs = Math.min(timeoutMs, Math.max(timeoutMs / 6, result.latencyMs * MAX_LATENCY_MULTIPLE));
  const endsAt = performance.now() + timeoutMs;
  const replies: OpeningToSend['replies'] = new Map();
  let isStopped = false;
  let keepsSessions = false;
  let sessionsOpened = 0;

  async function attempt(opening: Opening): Promise<Replay | null> {
    const leftMs = endsAt - performance.now();
    if (isStopped || leftMs <= 0) return null;
    const replay = await send({ ...opening, replies }, Math.min(allowedMs, leftMs));
    keepsSessions ||= replay.leftSessionOpen === true;
    const code = replay.failure?.cause.code ?? '';
    if (INCONCLUSIVE.includes(code)) isStopped = true;
    return INCONCLUSIVE.includes(code) || (code === 'timeout' && leftMs < allowedMs) ? null : replay;
  }

  /** Sessions that cannot be closed may use up a server's limit, so such a server gets only the first few openings. */
  async function firstTry(opening: Opening): Promise<Replay | null> {
    const isSpared = opening.revision !== STATELESS_REVISION && ++sessionsOpened > SESSIONS_AT_ONCE && keepsSessions;
    return isSpared ? null : attempt(opening);
  }

  async function confirm(opening: Opening): Promise<Replay | null> {
    if (!eraWorks(opening, evidence)) return null;
    const again = await attempt(opening);
    if (!again?.failure) return again;
    const control = await attempt(controlFor(opening.revision, evidence));
    if (control?.failure) isStopped = true;
    return control && !control.failure ? again : null;
  }

  // A process on stdio serves the era that it is first asked in, so the check has seen only one.
  if (result.transport === 'stdio' && evidence.eras.stateless === 'works') {
    const handshake = await attempt(controlFor(HANDSHAKE_REVISIONS[0], evidence));
    evidence.eras.handshake = handshake && (handshake.failure ? 'unsupported' : 'works');
  }

  const wanted = Object.entries(settings.openings ?? {}).filter(
    ([, opening]) => eraWorks(opening, evidence) || mayReadMalformedList(opening, observation),
  );
  // Many HTTP+SSE servers keep a single stream, and would send one session's replies to another.
  const limit = pLimit(result.transport === 'sse' ? 1 : SESSIONS_AT_ONCE);
  const sent = new Map<string, [Opening, Promise<Replay | null>]>();
  const sendOnce = (opening: Opening): [Opening, Promise<Replay | null>] =>
    getOrCreate(sent, requestsKey(opening), () => [opening, limit(firstTry, opening)]);
  await Promise.all(wanted.map(([, opening]) => sendOnce(opening)[1]));

  const openings: Record<string, OpeningOutcome> = {};
  const findings = new Map(result.findings.map((found) => [found.id, found]));
  for (const group of groupBy(wanted, ([, opening]) => jsonKey(opening)).values()) {
    const [, opening] = group[0] as [string, Opening];
    const [sentAs, pending] = sendOnce(opening);
    const shared = await pending;
    const first = shared?.changedSessionId && sentAs !== opening ? await firstTry(opening) : shared;
    const replay = first?.failure ? await confirm(opening) : first;
    if (!replay) continue;
    const outcome = outcomeOf(replay, firstPage(observation, opening));
    for (const [key] of group) openings[key] = outcome;
    for (const found of replay.findings) if (found.id in OPENING_FINDINGS) findings.set(found.id, found);
  }
  return {
    ...observation,
    result: { ...result, findings: [...findings.values()].sort(worstFindingFirst) },
    evidence: { ...evidence, openings },
  };
}
