import { NetError, OverloadedError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import { initialize, listInSession, pointsToStateless, shakeHands } from './handshake.ts';
import type { Opening } from './negotiate.ts';
import type { EraOutcome } from './observation.ts';
import { outcomeOf, refusesRevision } from './refusals.ts';
import type { Listing, Run } from './run.ts';
import { discover, isDiscovery, learnDiscovery, offersTools, openStateless } from './stateless.ts';
import type { Link } from './transports/channel.ts';

const MADE_UP_REVISION = '2025-01-01';
/** The newest that several clients in wide use offer. */
const OLDER_REVISION = '2025-06-18';

/** How many times as long as the list took a further look may take, since the handshake is several requests. */
const SLOWEST_LOOK = 4;

/** The check was throttled, or ran out of its own time or bytes, which says nothing about the server. */
class CutShort extends Error {}

/** The list is already read, so what goes wrong in a further look is evidence and not the verdict. Null is silence. */
async function optional<T>(run: Run, work: Promise<T>): Promise<T | Error | null> {
  const listMs = (run.listEndedAt ?? run.deadline.elapsed()) - (run.listStartedAt ?? 0);
  const fairMs = Math.max(run.patienceMs, listMs * SLOWEST_LOOK);
  const timeLeft = run.timeLeftMs;
  const outcome = await run.briefly(work, Math.min(fairMs, timeLeft)).catch((error: Error) => error);
  if (outcome instanceof OverloadedError) throw outcome;
  const code = outcome instanceof NetError || outcome instanceof Failure ? outcome.code : null;
  if (code === 'limit_exceeded' || code === 'rate_limited' || code === 'bot_challenge') throw new CutShort();
  if (outcome !== null && code !== 'timeout') return outcome;
  if (fairMs >= timeLeft) throw new CutShort();
  return null;
}

async function tryDiscover(run: Run, link: Link, opening: Opening): Promise<void> {
  const found = run.evidence.discover === null ? await optional(run, discover(run, link.open())) : null;
  run.evidence.discover ??= found instanceof Failure ? 'unsupported' : 'silent';
  const { discover: outcome, eras } = run.evidence;
  if (opening.type === 'stateless') {
    if (isDiscovery(found)) {
      learnDiscovery(run, found);
      if (opening.first && !offersTools(found)) run.note('discover-omits-tools');
    } else if (outcome !== 'works') run.note('discover-fails');
  } else if (outcome === 'server-error') run.note('modern-probe-5xx');
  else if (outcome === 'silent') run.note('modern-probe-hangs');
  else if (isDiscovery(found) && offersTools(found) && eras.stateless !== 'works') {
    run.note(eras.stateless === 'invalid' ? 'modern-result-invalid' : 'modern-list-fails');
  }
}

/** For a check that went straight to the handshake. */
async function tryStateless(run: Run, link: Link): Promise<EraOutcome> {
  const opened = await optional(run, openStateless(run, link));
  if (opened instanceof Failure) return 'unsupported';
  if (opened instanceof Error || opened === null) return 'silent';
  return opened.type === 'stateless' ? 'works' : opened.outcome;
}

async function listByHandshake(run: Run, link: Link): Promise<EraOutcome | Listing> {
  const opened = await shakeHands(run, link);
  if (opened.type === 'refused') return pointsToStateless(opened.cause) ? 'unsupported' : outcomeOf(opened.cause);
  return (await listInSession(run, link, opened)) ?? 'works';
}

/** For a check that went by 2026-07-28. */
async function tryHandshake(run: Run, link: Link): Promise<void> {
  const tried = await optional(run, listByHandshake(run, link));
  if (tried instanceof Error || tried === null || typeof tried === 'string') {
    const outcome = tried instanceof Failure ? 'invalid' : typeof tried === 'string' ? tried : 'silent';
    run.evidence.eras.handshake = outcome;
    const wasOffered =
      run.evidence.handshake !== null || (outcome !== 'unsupported' && run.settings.memory?.eras.length === 2);
    if (outcome !== 'works' && wasOffered) run.note('handshake-fails');
    return;
  }
  run.evidence.eras.handshake = 'works';
  run.adopt(tried.memo.findings.filter(({ id }) => !run.findings.has(id)));
  run.older = tried;
}

/** The revision that `initialize` answers to this offer. */
async function answerTo(run: Run, link: Link, revision: string, id?: number): Promise<unknown> {
  const offer = { revision, withHeader: run.offer?.withHeader ?? false };
  const greeting = await optional(run, initialize(link.open(), offer, id));
  return greeting instanceof Error ? greeting : greeting?.protocolVersion;
}

/** Hand-written servers take a request whose id is 0 for a notification, or answer it with another id. */
async function refusesIdZero(run: Run, link: Link, settled: string): Promise<boolean> {
  const isGreeted = async (id: number): Promise<boolean> => (await answerTo(run, link, settled, id)) === settled;
  return !(await isGreeted(0)) && isGreeted(1);
}

async function tryOtherOffers(run: Run, link: Link, settled: string): Promise<void> {
  // One request tries both a revision and an id; only if it fails are they told apart.
  const toMadeUp = await answerTo(run, link, MADE_UP_REVISION, 0);
  if (toMadeUp === MADE_UP_REVISION) run.note('version-echoed');
  if (typeof toMadeUp !== 'string' && (await refusesIdZero(run, link, settled))) run.note('id-zero-refused');
  if (settled <= OLDER_REVISION) return;
  const answer = await answerTo(run, link, OLDER_REVISION);
  if (typeof answer === 'string') run.evidence.olderOffer = answer > OLDER_REVISION ? 'newer' : 'accepted';
  else if (answer instanceof Refusal && refusesRevision(answer)) run.evidence.olderOffer = 'refused';
  if (run.evidence.olderOffer === 'newer') run.note('version-newer-than-offered');
}

async function tryAll(run: Run, link: Link, opening: Opening): Promise<void> {
  if (opening.channel.transport !== 'streamable-http') return;
  run.evidence.eras.stateless ??= await tryStateless(run, link);
  await tryDiscover(run, link, opening);
  if (opening.type === 'stateless') await tryHandshake(run, link);
  if (run.evidence.handshake) await tryOtherOffers(run, link, run.evidence.handshake.answered);
}

/** What a thorough check adds: `server/discover`, the other era, and other offers. Without an opening, the handshake. */
export async function lookFurther(run: Run, link: Link, opening: Opening | null): Promise<void> {
  try {
    await (opening ? tryAll(run, link, opening) : tryHandshake(run, link));
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
  }
}
