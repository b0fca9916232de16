import { getOrCreate } from '../../base/memo.ts';
import { runYielding } from '../../base/steps.ts';
import { isoTime } from '../../base/time.ts';
import { comparedParts, hashSnapshotSteps, type LazySnapshot, type Snapshot } from '../../drift/snapshot.ts';
import { hashToolsSteps, type Tool } from '../../drift/tool-list.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import type { ToolList } from '../../probe/observation.ts';
import type { Logger, Service } from '../context.ts';
import { callLocation, LocationError } from './call.ts';
import type { Probed } from './probe-locally.ts';
import type { LocationRequest, LocationResponse } from './protocol.ts';
import type { Location } from './schema.ts';
import { storedLocations } from './table.ts';

interface RemoteCheck extends LocationRequest {
  /** Reads the snapshot of `knownHash` from the store. Null when the check has no need of its content. */
  readKnown: (() => Promise<Snapshot>) | null;
}

/** Probe memory is stored with every check and is only a cache, so more than this is dropped. */
const MAX_MEMORY_LENGTH = 65_536;

function notAskedFor(): never {
  throw new Error('A snapshot that was not asked for is being read.');
}

// Snapshots are stored by hash for all tenants, so a hash is never taken on trust.
function assertMatches(isMatch: boolean): void {
  if (!isMatch) throw new LocationError('Its snapshot does not match its hash.');
}

async function verifyTools(service: Service, tools: Tool[], { hash, count }: Omit<ToolList, 'read'>): Promise<void> {
  assertMatches(tools.length === count && (await runYielding(hashToolsSteps(tools, service.sha256))) === hash);
}

async function receiveSnapshot(
  service: Service,
  check: RemoteCheck,
  { snapshot: sent, list, olderEra, result }: LocationResponse,
): Promise<LazySnapshot | null> {
  if (!sent) return null;
  const summary = { hash: result.snapshotHash as string, count: list?.count ?? 0 };
  if (sent === 'omitted') {
    const isKnown = summary.hash === check.knownHash;
    assertMatches(isKnown || (olderEra && !check.withOlderList));
    const known = isKnown ? await check.readKnown?.() : null;
    return { ...summary, read: () => known ?? notAskedFor() };
  }
  if (list) await verifyTools(service, sent.tools, list);
  const hash = await runYielding(hashSnapshotSteps(sent, service.sha256, list?.hash));
  assertMatches(hash === summary.hash && sent.tools.length === summary.count);
  return { ...summary, read: () => comparedParts(sent) };
}

async function requestCheck(service: Service, location: Location, check: RemoteCheck): Promise<Probed> {
  const { readKnown: _, ...request } = check;
  // The location's clock need not agree with ours.
  const checkedAt = isoTime(service.now());
  const response = await callLocation(service, location, request);
  const { result, list, olderList, memory, offline, ...rest } = response;
  const snapshot = await receiveSnapshot(service, check, response);
  const readTools = (): Tool[] => (snapshot ?? notAskedFor()).read().tools;
  if (olderList?.tools) await verifyTools(service, olderList.tools, olderList);
  else if (olderList && check.withOlderList) assertMatches(olderList.hash === list?.hash);
  const observation = {
    ...rest,
    result: { endpoint: displayUrl(new URL(check.target.url)), checkedAt, ...result, drift: null, firstSeen: true },
    list: list && { ...list, read: readTools },
    snapshot,
    olderList: olderList && {
      ...olderList,
      read: () => olderList.tools ?? (olderList.hash === list?.hash ? readTools() : notAskedFor()),
    },
    memory: JSON.stringify(memory).length > MAX_MEMORY_LENGTH ? null : memory,
  };
  return { observation, offline };
}

const WARN_EVERY_MS = 60_000;
const lastWarnings = new WeakMap<Logger, Map<string, number>>();

/** Logs at most once a minute for each location, since thousands of checks may fail for one reason. */
export function warnOfNoVote(service: Service, location: string, reason: string): void {
  const warnings = getOrCreate(lastWarnings, service.log, () => new Map());
  if (Math.abs(service.now() - (warnings.get(location) ?? -Infinity)) < WARN_EVERY_MS) return;
  warnings.set(location, service.now());
  service.log.warn({ location, reason }, 'a location gave no answer, and has no vote');
}

/** Runs a monitor's check at the named location. Null if it gives no valid response. */
export async function probeRemotely(service: Service, name: string, check: RemoteCheck): Promise<Probed | null> {
  try {
    const isNamed = (location: Location): boolean => location.name === name;
    // Another node may have declared it a moment ago.
    const location = service.locations?.find(isNamed) ?? (await storedLocations(service)).find(isNamed);
    if (!location) throw new LocationError('A monitor names it, but the config file no longer does.');
    return await requestCheck(service, location, check);
  } catch (error) {
    if (!(error instanceof LocationError)) throw error;
    warnOfNoVote(service, name, error.message);
    return null;
  }
}
