import { getOrCreate } from '../../base/memo.ts';
import { runYielding } from '../../base/steps.ts';
import { isoTime } from '../../base/time.ts';
import { hashToolsSteps, type Tool } from '../../drift/tool-list.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import type { ToolList } from '../../probe/observation.ts';
import type { Logger, Service } from '../context.ts';
import { callLocation, LocationError } from './call.ts';
import type { Probed } from './probe-locally.ts';
import type { LocationRequest, LocationResponse, SentList } from './protocol.ts';
import { type Location, storedLocations } from './table.ts';

interface RemoteCheck extends LocationRequest {
  /** Reads the list of `knownHash` from the store. Null when the check has no need of its tools. */
  readKnown: (() => Promise<Tool[]>) | null;
}

/** Probe memory is stored with every check and is only a cache, so more than this is dropped. */
const MAX_MEMORY_LENGTH = 65_536;

async function receiveList(service: Service, check: RemoteCheck, sent: SentList, isOlder: boolean): Promise<ToolList> {
  const { hash, count } = sent;
  const isKnown = hash === check.knownHash;
  // Lists are stored by hash for all tenants, so a hash is never taken on trust.
  const isValid = sent.tools
    ? sent.tools.length === count && (await runYielding(hashToolsSteps(sent.tools, service.sha256))) === hash
    : isKnown || (isOlder && !check.withOlderList);
  if (!isValid) throw new LocationError('Its tool list does not match its hash.');
  const tools = sent.tools ?? (isKnown ? await check.readKnown?.() : null);
  return {
    hash,
    count,
    read() {
      if (!tools) throw new Error('A tool list that was not asked for is being read.');
      return tools;
    },
  };
}

async function requestCheck(service: Service, location: Location, check: RemoteCheck): Promise<Probed> {
  const { readKnown: _, ...request } = check;
  // The location's clock need not agree with ours.
  const checkedAt = isoTime(service.now());
  const { result, list, olderList, memory, offline, ...rest }: LocationResponse = await callLocation(
    service,
    location,
    request,
  );
  const observation = {
    ...rest,
    result: { endpoint: displayUrl(new URL(check.target.url)), checkedAt, ...result, drift: null, firstSeen: true },
    list: list && (await receiveList(service, check, list, rest.olderEra)),
    olderList: olderList && { ...olderList, ...(await receiveList(service, check, olderList, true)) },
    memory: JSON.stringify(memory).length > MAX_MEMORY_LENGTH ? null : memory,
  };
  const read = observation.list;
  const snapshot = read && { ...read, read: () => ({ tools: read.read() }) };
  return { observation: { ...observation, snapshot }, offline };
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
