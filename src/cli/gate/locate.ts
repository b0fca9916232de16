// Finds the servers that a lock stands for: those in it, and those that its configs list besides.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/memo.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import { fromHome } from '../client-config/template.ts';
import { EXIT } from '../exit-status.ts';
import { fileCandidates } from '../targets/from-file.ts';
import { type Candidate, isTarget, STDIO_NOT_ALLOWED, uncheckedFromError } from '../targets/target.ts';
import type { Lock, LockedConfig, Source } from './lock-file.ts';
import { configPointer, folderOf, withheldHint } from './source.ts';

/** A server that a config lists and the lock does not hold. */
export interface UnlockedServer {
  /** Its name is one that no locked server has. */
  candidate: Candidate;
  config: string;
  /** Its name in the config. */
  entry: string;
  /** Why it need not be locked, or null if it must be. */
  skipReason: string | null;
}

export interface Inventory {
  locked: Candidate[];
  unlocked: UnlockedServer[];
  /** The names of the locked servers that their config no longer lists. */
  unlisted: string[];
  /** Why a config could not be read, by its path. */
  unreadable: Map<string, string>;
  listings: Listings;
}

/** The servers of each config by their names there, or why it cannot be read. */
export type Listings = Map<string, Map<string, Candidate> | InputError>;

export const needsStdio = (candidate: Candidate): boolean =>
  !isTarget(candidate) && candidate.reason === STDIO_NOT_ALLOWED;

const configPath = (lock: Lock, pointer: string): string => resolve(folderOf(lock.path), fromHome(pointer));

export const configExists = (lock: Lock, pointer: string): boolean => existsSync(configPath(lock, pointer));

function byEntry(candidates: Candidate[]): Map<string, Candidate> {
  return new Map(
    candidates.map((candidate) => {
      const name = candidate.listing?.name ?? candidate.name;
      return [name, { ...candidate, name }];
    }),
  );
}

/** The configs that these candidates were read from. Standard input is none, since it cannot be read again. */
export function listingsOf(candidates: Candidate[], lock: Lock): Map<string, Map<string, Candidate>> {
  const byFile = groupBy(candidates, ({ listing }) => listing?.file ?? '-');
  byFile.delete('-');
  return new Map(Array.from(byFile, ([file, listed]) => [configPointer(file, lock.path), byEntry(listed)]));
}

async function readListings(lock: Lock, allowStdio: boolean, known: Listings): Promise<Listings> {
  const listings: Listings = new Map();
  for (const pointer of lock.configs.keys()) {
    try {
      listings.set(pointer, known.get(pointer) ?? byEntry(await fileCandidates(configPath(lock, pointer), allowStdio)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      listings.set(pointer, error);
    }
  }
  return listings;
}

/** Null if the server's config no longer lists it. */
function locate(name: string, source: Source, listings: Listings, allowStdio: boolean): Candidate | null {
  if (source.config) {
    const listing = listings.get(source.config);
    if (listing instanceof InputError) throw listing;
    const listed = listing?.get(source.entry ?? name);
    return listed ? { ...listed, name } : null;
  }
  if (source.url) return { name, server: parseEndpoint(source.url), options: {} };
  const [command, ...args] = source.command ?? [];
  if (!command) throw new InputError(withheldHint(name, source) ?? 'the lock does not say where it is');
  return allowStdio
    ? { name, server: { command, args }, options: {} }
    : { name, reason: STDIO_NOT_ALLOWED, exit: EXIT.ok };
}

function skipReason(candidate: Candidate, { skipped, removed }: LockedConfig): string | null {
  if (removed?.includes(candidate.name)) return 'it was taken out of the lock';
  if (isTarget(candidate) || candidate.exit !== EXIT.ok) return null;
  // A command that was added to the config after locking must not pass just because it is not run.
  const isNewCommand = needsStdio(candidate) && skipped && !skipped.includes(candidate.name);
  return isNewCommand ? null : candidate.reason;
}

/** The names in one config of the servers that are locked from it. */
export function lockedEntries({ servers }: Lock, config: string): Set<string> {
  return new Set(
    [...servers].flatMap(([name, { source }]) => (source.config === config ? (source.entry ?? name) : [])),
  );
}

function unlockedServers(lock: Lock, listings: Listings): UnlockedServer[] {
  const taken = new Set(lock.servers.keys());
  return [...listings].flatMap(([config, listing]) => {
    if (listing instanceof InputError) return [];
    const locked = lockedEntries(lock, config);
    return [...listing.values()]
      .filter(({ name }) => !locked.has(name))
      .map((listed) => {
        const entry = listed.name;
        let name = entry;
        for (let number = 2; taken.has(name); number++) name = `${entry}-${number}`;
        taken.add(name);
        const reason = skipReason(listed, lock.configs.get(config) ?? {});
        return { candidate: { ...listed, name }, config, entry, skipReason: reason };
      });
  });
}

/** Reads each config once, unless it is among the `known` ones. */
export async function takeInventory(lock: Lock, allowStdio = false, known: Listings = new Map()): Promise<Inventory> {
  const listings = await readListings(lock, allowStdio, known);
  const unlisted: string[] = [];
  const locked = Array.from(lock.servers, ([name, { source }]): Candidate => {
    try {
      const candidate = locate(name, source, listings, allowStdio);
      if (candidate) return candidate;
      unlisted.push(name);
      throw new InputError(`${source.config} no longer lists it`);
    } catch (error) {
      return uncheckedFromError({ name }, error);
    }
  });
  const errors = [...listings].flatMap(([config, listing]) =>
    listing instanceof InputError ? [[config, listing.message] as const] : [],
  );
  return { locked, unlocked: unlockedServers(lock, listings), unlisted, unreadable: new Map(errors), listings };
}
