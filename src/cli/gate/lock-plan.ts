// Decides which servers one run of `lock` reads, and which it takes out.
import { InputError } from '../../base/errors.ts';
import type { Operands, TargetFlags } from '../options.ts';
import { commandLine, shellOption } from '../shell.ts';
import { collectTargets } from '../targets/collect.ts';
import type { Candidate } from '../targets/target.ts';
import { type Listings, listingsOf, takeInventory, type UnlockedServer } from './locate.ts';
import type { Lock } from './lock-file.ts';
import { serverNames } from './names.ts';
import { lockedTargets, type OverrideFlags, type Overrides, parseOverrides } from './overrides.ts';
import { configPointer } from './source.ts';

export interface LockFlags extends TargetFlags, OverrideFlags {
  lock: string;
  update?: string[];
  remove?: string[];
  ignore?: string[];
  unignore?: string[];
  all?: boolean;
  json?: boolean;
}

export interface LockPlan {
  candidates: Candidate[];
  /** No server was given, so the locked ones keep their addresses. */
  isRenewal: boolean;
  overrides?: Overrides;
  /** The servers to take out on request, whether they are locked or only listed by a config. */
  remove: string[];
  unlocked: UnlockedServer[];
  /** The configs that were read for this plan. */
  listings: Listings;
  /** The locked servers that their config no longer lists, and that go too. */
  unlisted: string[];
}

/** A server that is already locked from a config keeps the name that it has in the lock. */
function withLockedNames(given: Candidate[], lock: Lock): Candidate[] {
  const keyOf = (config: string | undefined, entry: string): string => JSON.stringify([config, entry]);
  const names = new Map(
    Array.from(lock.servers, ([name, { source }]) => [keyOf(source.config, source.entry ?? name), name]),
  );
  const renamed = given.map((candidate) => {
    const { listing } = candidate;
    const name = listing && names.get(keyOf(configPointer(listing.file, lock.path), listing.name));
    return name ? { ...candidate, name } : candidate;
  });
  return new Set(renamed.map(({ name }) => name)).size === given.length ? renamed : given;
}

/** With `--update NAME`, one URL or command is that server's new address. */
function selectedByUpdate(given: Candidate[], lock: Lock, update: string[] | undefined): Candidate[] {
  if (!update) return given;
  const [first] = given;
  if (first && !first.listing && given.length === 1) {
    const [name, ...others] = serverNames('--update', update, lock.servers.keys());
    if (name !== undefined && others.length === 0) return [{ ...first, name }];
  }
  const known = given.map(({ name }) => name);
  const names = serverNames('--update', update, known, 'what was given');
  return given.filter(({ name }) => names.includes(name));
}

/** The servers that were locked from a file given again, and that it no longer lists. */
function unlistedBy(files: string[], given: Candidate[], lock: Lock): string[] {
  const configs = files.map((file) => configPointer(file, lock.path));
  const listed = new Set(given.map(({ name }) => name));
  return [...lock.servers]
    .filter(([name, { source }]) => configs.includes(source.config ?? '') && !listed.has(name))
    .map(([name]) => name);
}

async function planGiven(operands: Operands, lock: Lock, flags: LockFlags): Promise<LockPlan> {
  const named = operands.urls.find((operand) => lock.servers.has(operand) && /^(?!localhost$)[\w-]+$/.test(operand));
  if (named) {
    throw new InputError(
      `${named} is a name, not a URL. To renew it: ${commandLine('lock', shellOption('--update', named))}`,
    );
  }
  if (flags.url || flags.commandFor)
    throw new InputError('--url and --command-for renew locked servers, and take no others.');
  const given = withLockedNames(await collectTargets(operands, flags), lock);
  return {
    candidates: selectedByUpdate(given, lock, flags.update),
    isRenewal: false,
    remove: serverNames('--remove', flags.remove, lock.servers.keys()),
    unlocked: [],
    listings: listingsOf(given, lock),
    unlisted: flags.update ? [] : unlistedBy(flags.from ?? [], given, lock),
  };
}

/** Renews the locked servers, and adds those that their configs have gained. */
async function planRenewal(command: string[], lock: Lock, flags: LockFlags): Promise<LockPlan> {
  if (lock.servers.size + lock.configs.size === 0) {
    throw new InputError('Give a URL, --from FILE, or -- COMMAND. --help has examples.');
  }
  const { locked, unlocked, listings } = await takeInventory(lock, flags.allowStdio);
  const all = [...locked, ...unlocked.map(({ candidate }) => candidate)];
  const known = all.map(({ name }) => name);
  const remove = serverNames('--remove', flags.remove, known);
  const update = serverNames('--update', flags.update, known);
  const wasRemoved = ({ config, entry }: UnlockedServer): boolean =>
    Boolean(lock.configs.get(config)?.removed?.includes(entry));
  const leftOut = unlocked.filter(wasRemoved).map(({ candidate }) => candidate.name);
  const isWanted = (name: string): boolean =>
    flags.update || flags.remove ? update.includes(name) : !leftOut.includes(name);
  const wanted = all.filter(({ name }) => isWanted(name) && !remove.includes(name));
  const overrides = parseOverrides(flags, command, lock);
  return {
    candidates: await lockedTargets(wanted, lock, overrides, flags),
    isRenewal: true,
    overrides,
    remove,
    unlocked,
    listings,
    unlisted: [],
  };
}

export function planLock(operands: Operands, lock: Lock, flags: LockFlags): Promise<LockPlan> {
  const { urls, command } = operands;
  const hasTargets = urls.length > 0 || flags.from || (command.length > 0 && !flags.commandFor);
  return hasTargets ? planGiven(operands, lock, flags) : planRenewal(command, lock, flags);
}
