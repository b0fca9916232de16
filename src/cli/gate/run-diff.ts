import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';
import { withComparableTools } from '../../drift/read-snapshot.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import type { ExitStatus } from '../exit-status.ts';
import type { Operands, ProbeFlags, ReportFlags } from '../options.ts';
import { report } from '../reports/report.ts';
import { applyFlags } from '../targets/collect.ts';
import { commandTarget, urlTarget } from '../targets/from-arguments.ts';
import type { Target } from '../targets/target.ts';
import {
  compareServer,
  type GateResult,
  type ObservedServer,
  observedServerOf,
  unlessSuddenlyEmpty,
  withNewPartsNoted,
} from './comparison.ts';
import { judgeServer } from './judge.ts';
import { narrowToTools, requireKnownTools } from './only.ts';
import { parseIgnore, readSnapshotFile } from './snapshot-file.ts';
import { withUsage } from './usage.ts';

export interface DiffFlags extends ProbeFlags, ReportFlags {
  ignore?: string[];
}

/** A file's path, or a server. */
type Side = string | Target;

function isFile(side: string): boolean {
  if (/^https?:\/\//i.test(side)) return false;
  const startsWithHost = /^(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\])(:\d+)?([/?]|$)/i.test(side);
  return existsSync(side) || /\.jsonc?$/i.test(side) || !(startsWithHost || side.includes('://'));
}

function sidesOf({ urls, command }: Operands): [Side, Side] {
  const sides = urls.map((side) => (isFile(side) ? side : urlTarget(side)));
  if (command.length > 0) sides.push(commandTarget(command));
  if (sides.length !== 2) throw new InputError('diff takes two sides: BEFORE AFTER, or BEFORE -- COMMAND.');
  if (sides.every((side) => side === '-')) throw new InputError('Only one side can be standard input.');
  return sides as [Side, Side];
}

/** A file may hold other parts and no tools. Its snapshot then has an empty list, which must not be compared. */
type ObservedSide = ObservedServer & { lacksTools?: boolean };

async function readFileSide(path: string): Promise<ObservedSide> {
  const { observed, parts, unreadable } = await readSnapshotFile(path);
  const snapshot = { ...parts, tools: parts.tools ?? [] };
  return { name: path, status: observed ? 'up' : null, problem: null, snapshot, unreadable, lacksTools: !parts.tools };
}

async function readLiveSides(servers: Target[], flags: ProbeFlags): Promise<ObservedServer[]> {
  if (servers.length === 0) return [];
  // How a server connects can be compared only if both sides are reached over HTTP.
  const thorough = servers.length === 2 && servers.every(({ server }) => server instanceof URL);
  const targets = await applyFlags(
    servers.map((target) => ({ ...target, options: { thorough } })),
    flags,
  );
  const { checkAll } = await import('../targets/run.ts');
  return (await checkAll(targets, { verbose: flags.verbose, include_tools: true })).map(observedServerOf);
}

/** Files come first, so that a mistake in one costs no request. */
async function readSides(sides: Side[], flags: ProbeFlags): Promise<ObservedSide[]> {
  const files = await Promise.all(sides.map((side) => (typeof side === 'string' ? readFileSide(side) : null)));
  const live = await readLiveSides(
    sides.filter((side) => typeof side !== 'string'),
    flags,
  );
  return files.flatMap((file) => file ?? live.splice(0, 1));
}

function compare(before: ObservedSide, given: ObservedSide, ignore: string[]): GateResult {
  if (!before.snapshot) return compareServer(undefined, before);
  if (!given.snapshot) return compareServer(undefined, given);
  const known = ({ snapshot, lacksTools }: ObservedSide): Partial<Snapshot> => ({
    ...snapshot,
    ...(lacksTools && { tools: undefined }),
  });
  const [snapshot, later] = withComparableTools(known(before), known(given));
  // A file that someone wrote has no status, and an empty list in it does mean that all tools were removed.
  const after = unlessSuddenlyEmpty({ ...given, snapshot: later }, given.status ? snapshot : undefined);
  const compared = compareServer({ snapshot, connection: before.connection, ignore }, after);
  if (!after.snapshot) return compared;
  const result = withNewPartsNoted(compared, 'only the later side has');
  const notes = before.lacksTools || given.lacksTools ? ['Not compared: tools, which a side does not list.'] : [];
  const { status, problem } = before.problem && !result.problem ? before : result;
  return { ...result, name: `${before.name} → ${after.name}`, status, problem, notes: [...notes, ...result.notes] };
}

export async function runDiff(operands: Operands, flags: DiffFlags): Promise<ExitStatus> {
  const ignore = parseIgnore(flags.ignore ?? [], '--ignore');
  const sides = sidesOf(operands);
  const [before, after] = (await readSides(sides, flags)) as [ObservedSide, ObservedSide];
  const file = typeof sides[1] === 'string' && sides[1] !== '-' ? sides[1] : undefined;
  const result = compare(before, after, ignore);
  if (result.drift)
    requireKnownTools(
      flags.only ?? [],
      [before, after].map(({ snapshot }) => ({ name: result.name, snapshot })),
    );
  const servers = (await withUsage([result], flags.usage)).map((used) =>
    judgeServer(narrowToTools(used, flags.only), flags),
  );
  return report({ command: 'diff', servers, rules: flags, file }, flags);
}
