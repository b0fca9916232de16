import { existsSync } from 'node:fs';
import { diffTools } from '../../drift/diff.ts';
import type { ExitStatus } from '../exit-status.ts';
import type { ProbeFlags, ReportFlags } from '../options.ts';
import { report } from '../reports/report.ts';
import { applyFlags } from '../targets/gather.ts';
import { urlTarget } from '../targets/typed.ts';
import { type GateResult, type ServerSnapshot, serverSnapshotOf, unlessSuddenlyEmpty } from './comparison.ts';
import { readSavedList } from './saved-list.ts';

function isFile(side: string): boolean {
  if (/^https?:\/\//i.test(side)) return false;
  const startsWithHost = /^(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\])(:\d+)?([/?]|$)/i.test(side);
  return existsSync(side) || /\.jsonc?$/i.test(side) || !(startsWithHost || side.includes('://'));
}

async function readFileSide(path: string): Promise<ServerSnapshot> {
  const { tools, observed } = await readSavedList(path);
  return { name: path, status: observed ? 'up' : null, tools, problem: null };
}

async function readLiveSides(urls: string[], flags: ProbeFlags): Promise<ServerSnapshot[]> {
  if (urls.length === 0) return [];
  const targets = applyFlags(urls.map(urlTarget), flags);
  const { checkAll } = await import('../targets/run.ts');
  return (await checkAll(targets, { verbose: flags.verbose, include_tools: true })).map(serverSnapshotOf);
}

/** Files come first, so that a mistake in one costs no request. */
async function readSides(sides: string[], flags: ProbeFlags): Promise<ServerSnapshot[]> {
  const files = await Promise.all(sides.map((side) => (isFile(side) ? readFileSide(side) : null)));
  const live = await readLiveSides(
    sides.filter((_, index) => !files[index]),
    flags,
  );
  return files.flatMap((file) => file ?? live.splice(0, 1));
}

function compare(before: ServerSnapshot, given: ServerSnapshot): GateResult {
  if (!before.tools) return { ...before, drift: null };
  // An empty list that someone wrote by hand means what it says.
  const after = given.status ? unlessSuddenlyEmpty(given, before.tools) : given;
  if (!after.tools) return { ...after, drift: null };
  const { status, problem } = before.problem && !after.problem ? before : after;
  return { name: `${before.name} → ${after.name}`, status, problem, drift: diffTools(before.tools, after.tools) };
}

export async function runDiff(before: string, after: string, flags: ProbeFlags & ReportFlags): Promise<ExitStatus> {
  const [old, now] = (await readSides([before, after], flags)) as [ServerSnapshot, ServerSnapshot];
  const file = after !== '-' && isFile(after) ? after : undefined;
  return report({ command: 'diff', comparisons: [compare(old, now)], failOn: flags.failOn, file }, flags);
}
