import { getOrCreate } from '../../base/memo.ts';
import { runYielding } from '../../base/steps.ts';
import { isoTime } from '../../base/time.ts';
import { hashToolsSteps, type Tool } from '../../drift/tool-list.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import type { ToolList } from '../../probe/observation.ts';
import type { Logger, Service } from '../context.ts';
import { callLocation, LocationError } from './call.ts';
import type { Probed } from './probe-here.ts';
import type { Answer, Question, SentList } from './protocol.ts';
import { type Location, storedLocations } from './table.ts';

interface Errand extends Question {
  /** Reads the list of `knownHash` from the store. Null when the check has no need of its tools. */
  readKnown: (() => Promise<Tool[]>) | null;
}

/** Memory is written with every check, and a check can do without it. */
const MAX_MEMORY_LENGTH = 65_536;

async function receiveList(service: Service, errand: Errand, sent: SentList, isOlder: boolean): Promise<ToolList> {
  const { hash, count } = sent;
  const isKnown = hash === errand.knownHash;
  // Lists are stored by hash for all tenants, so a hash is never taken on trust.
  const sound = sent.tools
    ? sent.tools.length === count && (await runYielding(hashToolsSteps(sent.tools, service.sha256))) === hash
    : isKnown || (isOlder && !errand.withOlderList);
  if (!sound) throw new LocationError('Its tool list does not match its hash.');
  const tools = sent.tools ?? (isKnown ? await errand.readKnown?.() : null);
  return {
    hash,
    count,
    read() {
      if (!tools) throw new Error('A tool list that was not asked for is being read.');
      return tools;
    },
  };
}

async function ask(service: Service, location: Location, errand: Errand): Promise<Probed> {
  const { readKnown: _, ...question } = errand;
  // The location's clock need not agree with ours.
  const checkedAt = isoTime(service.now());
  const { result, list, olderList, memory, offline, ...rest }: Answer = await callLocation(service, location, question);
  const observation = {
    ...rest,
    result: { endpoint: displayUrl(new URL(errand.target.url)), checkedAt, ...result, drift: null, firstSeen: true },
    list: list && (await receiveList(service, errand, list, rest.olderEra)),
    olderList: olderList && { ...olderList, ...(await receiveList(service, errand, olderList, true)) },
    memory: JSON.stringify(memory).length > MAX_MEMORY_LENGTH ? null : memory,
  };
  return { observation, offline };
}

const WARN_EVERY_MS = 60_000;
const lastWarnings = new WeakMap<Logger, Map<string, number>>();

/** Thousands of checks may fail for one reason. */
export function warnOfNoVote(service: Service, location: string, reason: string): void {
  const warnings = getOrCreate(lastWarnings, service.log, () => new Map());
  if (Math.abs(service.now() - (warnings.get(location) ?? -Infinity)) < WARN_EVERY_MS) return;
  warnings.set(location, service.now());
  service.log.warn({ location, reason }, 'a location gave no answer, and has no vote');
}

/** Has a monitor's check made by the named location. Null when that gives no sound answer. */
export async function probeThere(service: Service, name: string, errand: Errand): Promise<Probed | null> {
  try {
    const isNamed = (location: Location): boolean => location.name === name;
    // Another node may have declared it a moment ago.
    const location = service.locations?.find(isNamed) ?? (await storedLocations(service)).find(isNamed);
    if (!location) throw new LocationError('A monitor names it, but the config file no longer does.');
    return await ask(service, location, errand);
  } catch (error) {
    if (!(error instanceof LocationError)) throw error;
    warnOfNoVote(service, name, error.message);
    return null;
  }
}
