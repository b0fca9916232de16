import { existsSync } from 'node:fs';
import type { ExitStatus } from '../exit-status.ts';
import type { ProbeFlags, ReportFlags } from '../options.ts';
import { report } from '../reports/report.ts';
import { applyFlags } from '../targets/collect.ts';
import { urlTarget } from '../targets/from-arguments.ts';
import {
  compareServer,
  type GateResult,
  type ObservedServer,
  observedServerOf,
  unlessSuddenlyEmpty,
} from './comparison.ts';
import { readSnapshotFile } from './snapshot-file.ts';

function isFile(side: string): boolean {
  if (/^https?:\/\//i.test(side)) return false;
  const startsWithHost = /^(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\])(:\d+)?([/?]|$)/i.test(side);
  return existsSync(side) || /\.jsonc?$/i.test(side) || !(startsWithHost || side.includes('://'));
}

async function readFileSide(path: string): Promise<ObservedServer> {
  const { snapshot, observed } = await readSnapshotFile(path);
  return { name: path, status: observed ? 'up' : null, snapshot, problem: null };
}

async function readLiveSides(urls: string[], flags: ProbeFlags): Promise<ObservedServer[]> {
  if (urls.length === 0) return [];
  const targets = applyFlags(urls.map(urlTarget), flags);
  const { checkAll } = await import('../targets/run.ts');
  return (await checkAll(targets, { verbose: flags.verbose, include_tools: true })).map(observedServerOf);
}

/** Files come first, so that a mistake in one costs no request. */
async function readSides(sides: string[], flags: ProbeFlags): Promise<ObservedServer[]> {
  const files = await Promise.all(sides.map((side) => (isFile(side) ? readFileSide(side) : null)));
  const live = await readLiveSides(
    sides.filter((_, index) => !files[index]),
    flags,
  );
  return files.flatMap((file) => file ?? live.splice(0, 1));
}

function compare(before: ObservedServer, given: ObservedServer): GateResult {
  if (!before.snapshot) return compareServer(undefined, before);
  // A file that someone wrote has no status, and an empty list in it does mean that all tools were removed.
  const after = given.status ? unlessSuddenlyEmpty(given, before.snapshot) : given;
  const result = compareServer(before.snapshot, after);
  if (!after.snapshot) return result;
  const { status, problem } = before.problem && !after.problem ? before : after;
  return { ...result, name: `${before.name} → ${after.name}`, status, problem };
}

export async function runDiff(before: string, after: string, flags: ProbeFlags & ReportFlags): Promise<ExitStatus> {
  const [old, now] = (await readSides([before, after], flags)) as [ObservedServer, ObservedServer];
  const file = after !== '-' && isFile(after) ? after : undefined;
  return report({ command: 'diff', comparisons: [compare(old, now)], failOn: flags.failOn, file }, flags);
}
