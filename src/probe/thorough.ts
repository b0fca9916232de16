import { OverloadedError } from '../net/errors.ts';
import { Failure } from './failure.ts';
import { firstOffer, initialize, listInSession, openHandshake, pointsToStateless } from './handshake.ts';
import type { ListMemo } from './memory.ts';
import type { Opening } from './negotiate.ts';
import type { EraOutcome } from './observation.ts';
import type { Run } from './run.ts';
import { discover, isDiscovery, learnDiscovery, offersTools, openStateless, outcomeOf } from './stateless.ts';
import type { Link } from './transports/channel.ts';

const MADE_UP_REVISION = '2025-01-01';

/** The list is already read, so what goes wrong in a further look is evidence and not the verdict. */
function optional<T>(run: Run, work: Promise<T>): Promise<T | Error | null> {
  const timeLeft = Math.max(0, run.timeoutMs - run.deadline.elapsed());
  return run.briefly(work, Math.min(run.patienceMs, timeLeft)).catch((error: Error) => {
    if (error instanceof OverloadedError) throw error;
    return error;
  });
}

async function tryDiscover(run: Run, link: Link, opening: Opening): Promise<void> {
  const found = run.evidence.discover === null ? await optional(run, discover(run, link.open())) : null;
  run.evidence.discover ??= found instanceof Failure ? 'unsupported' : 'silent';
  const { discover: outcome, eras } = run.evidence;
  const discovered = found instanceof Error || !isDiscovery(found) ? null : found;
  if (opening.type === 'stateless') {
    if (discovered) learnDiscovery(run, discovered);
    else if (outcome !== 'works') run.note('discover-fails');
  } else if (outcome === 'server-error') run.note('modern-probe-5xx');
  else if (outcome === 'silent') run.note('modern-probe-hangs');
  else if (discovered && offersTools(discovered) && eras.stateless !== null && eras.stateless !== 'works') {
    run.note(eras.stateless === 'invalid' ? 'modern-result-invalid' : 'modern-list-fails');
  }
}

/** For a check that went straight to the handshake, or that a cold start drove there. */
async function tryStateless(run: Run, link: Link): Promise<void> {
  const opened = await optional(run, openStateless(run, link));
  if (opened instanceof Error || opened === null)
    run.evidence.eras.stateless = opened instanceof Failure ? 'unsupported' : 'silent';
  else run.evidence.eras.stateless = opened.type === 'stateless' ? 'works' : opened.outcome;
  if (run.evidence.eras.stateless !== 'silent') run.findings.delete('modern-probe-hangs');
}

async function listByHandshake(run: Run, link: Link): Promise<EraOutcome | ListMemo> {
  const opened = await openHandshake(run, () => link.open(), firstOffer(run));
  if (opened.type === 'refused') return pointsToStateless(opened.cause) ? 'unsupported' : outcomeOf(opened.cause);
  return (await listInSession(run, link, opened))?.memo ?? 'works';
}

async function tryHandshake(run: Run, link: Link): Promise<ListMemo | null> {
  const tried = await optional(run, listByHandshake(run, link));
  if (tried instanceof Error || tried === null || typeof tried === 'string') {
    const isInconclusive = tried instanceof Failure && tried.more.status === 'inconclusive';
    const outcome = tried instanceof Failure ? 'invalid' : typeof tried === 'string' ? tried : 'silent';
    run.evidence.eras.handshake = isInconclusive ? null : outcome;
    const wasOffered =
      run.evidence.handshake !== null || (outcome !== 'unsupported' && run.settings.memory?.eras.length === 2);
    if (outcome !== 'works' && wasOffered && !isInconclusive) run.note('handshake-fails');
    return null;
  }
  run.evidence.eras.handshake = 'works';
  run.adopt(tried.findings.filter(({ id }) => !run.findings.has(id)));
  return tried;
}

async function tryMadeUpRevision(run: Run, link: Link): Promise<void> {
  const offer = { revision: MADE_UP_REVISION, withHeader: run.offer?.withHeader ?? false };
  const greeting = await optional(run, initialize(link.open(), offer));
  if (greeting instanceof Error) return;
  if (greeting?.protocolVersion === MADE_UP_REVISION) run.note('version-echoed');
}

/** What a thorough check adds: `server/discover`, and the era that the list did not come from. */
export async function lookFurther(run: Run, link: Link, opening: Opening): Promise<ListMemo | null> {
  if (opening.channel.transport !== 'streamable-http') return null;
  const { stateless } = run.evidence.eras;
  if (stateless === null || stateless === 'silent') await tryStateless(run, link);
  await tryDiscover(run, link, opening);
  if (opening.type === 'stateless') return tryHandshake(run, link);
  await tryMadeUpRevision(run, link);
  return null;
}
