import type { JsonObject } from '../base/json.ts';
import { declares, LISTS } from '../drift/parts.ts';
import { NetError } from '../net/errors.ts';
import { Failure, Refusal } from './failure.ts';
import { LIST_REQUESTS, type Page, readPages } from './pages.ts';
import type { ProbeState } from './probe-state.ts';
import { failureFor, METHOD_NOT_FOUND } from './refusals.ts';
import { discover, isDiscovery, offersTools, readDiscoverResult } from './stateless.ts';
import type { Link, Session } from './transports/channel.ts';
import { OPTIONAL_LISTS, OPTIONAL_PARTS, type OptionalList, type OptionalPart } from './vocabulary.ts';

// Reads what a server exposes beside its tools. A part that cannot be read does not fail the check.

export interface OptionalParts {
  /** The lists that were read. */
  pages: Partial<Record<OptionalList, Page[]>>;
  unreadable: OptionalPart[];
}

/** The reason why a request failed. An error that the server did not cause is rethrown. */
export function requestFailure(error: unknown, method: string): Failure | NetError {
  if (error instanceof Refusal) return failureFor(error, method);
  if (error instanceof Failure || error instanceof NetError) return error;
  throw error;
}

/** How long a part may take. It leaves time for the calls and for the tests of a thorough check. */
function allowedMs({ settings, timeLeftMs }: ProbeState): number {
  return timeLeftMs * (settings.calls?.length || settings.thorough ? 0.5 : 0.95);
}

/** Reads the result of `server/discover`, from a server that has listed its tools in 2026-07-28. */
export function readDiscoveryAfterList(state: ProbeState, found: JsonObject): void {
  readDiscoverResult(state, found);
  if (!offersTools(found)) state.addFinding('discover-omits-tools');
}

/** In 2026-07-28 only `server/discover` gives the capabilities and the instructions. */
async function readCapabilities(state: ProbeState, { channel }: Session): Promise<void> {
  const discovering = discover(state, channel).catch((error) => requestFailure(error, 'server/discover'));
  const found = await state.waitUpTo(discovering, Math.min(allowedMs(state), 2 * state.fallbackDelayMs));
  if (isDiscovery(found)) {
    readDiscoveryAfterList(state, found);
  } else if (found instanceof Failure) {
    if (found.details.status !== 'inconclusive') state.evidence.discover = 'unsupported';
    state.addFinding('list-unreadable', `server/discover failed. ${found.message}`);
  } else {
    await channel.cancelPending();
    state.evidence.discover ??= 'silent';
    state.addFinding('discover-fails');
  }
}

async function readList(state: ProbeState, session: Session, part: OptionalList): Promise<Page[] | Failure | NetError> {
  try {
    return await readPages(state, session, part);
  } catch (error) {
    // Templates have no capability of their own, so a server that has none often lacks the method.
    if (part === 'resourceTemplates' && error instanceof Refusal && error.rpc?.code === METHOD_NOT_FOUND) return [];
    return requestFailure(error, LIST_REQUESTS[part].method);
  }
}

/** The lists are read in turn, over one connection. If one is slow, the next starts beside it. */
async function readLists(
  state: ProbeState,
  link: Link,
  session: Session,
  parts: OptionalList[],
): Promise<OptionalParts> {
  const outcomes = new Map<OptionalList, Page[] | Error>();
  const reading: Promise<unknown>[] = [];
  const endsAt = state.deadline.elapsed() + allowedMs(state);
  const timeLeft = (): number => Math.max(0, endsAt - state.deadline.elapsed());
  for (const part of parts) {
    const read = readList(state, session, part).then((outcome) => outcomes.set(part, outcome));
    reading.push(read);
    await state.waitUpTo(read, Math.min(state.timeoutMs / 10, timeLeft()));
    if (!outcomes.has(part) && link.isHostAtLimit?.()) await state.waitUpTo(read, timeLeft());
    const outcome = outcomes.get(part);
    if (timeLeft() === 0 || (outcome instanceof Failure && outcome.code === 'rate_limited')) break;
  }
  if (outcomes.size < reading.length) await state.waitUpTo(Promise.all(reading), timeLeft());

  const result: OptionalParts = { pages: {}, unreadable: [] };
  const reasons: string[] = [];
  for (const [index, part] of parts.entries()) {
    const outcome = outcomes.get(part);
    const { method } = LIST_REQUESTS[part];
    if (Array.isArray(outcome)) {
      result.pages[part] = outcome;
      continue;
    }
    result.unreadable.push(part);
    if (!outcome) reasons.push(`${method} ${index < reading.length ? 'got no answer in time' : 'was not sent'}.`);
    else reasons.push(outcome.message.startsWith(method) ? outcome.message : `${method} failed. ${outcome.message}`);
  }
  if (reasons.length > 0) state.addFinding('list-unreadable', reasons.join(' '));
  if (outcomes.size < reading.length) await session.channel.cancelPending();
  return result;
}

export async function readOptionalParts(state: ProbeState, link: Link, session: Session): Promise<OptionalParts> {
  if (state.settings.toolsOnly) return { pages: {}, unreadable: [] };
  if (!state.capabilities) await readCapabilities(state, session);
  const { capabilities } = state;
  if (!capabilities) return { pages: {}, unreadable: [...OPTIONAL_PARTS] };
  const declared = OPTIONAL_LISTS.filter((part) => declares(capabilities, LISTS[part].capability));
  return readLists(state, link, session, declared);
}
