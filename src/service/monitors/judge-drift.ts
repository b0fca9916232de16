import { runYielding } from '../../base/steps.ts';
import { compareSnapshotsSteps } from '../../check/compare.ts';
import { driftChanges, driftItems } from '../../drift/describe.ts';
import { withoutIgnored } from '../../drift/ignore.ts';
import type { Drift } from '../../drift/model/drift.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { brokenCallsRemark, withBrokenCalls } from '../../health/broken-calls.ts';
import { driftCause, driftKey, withinScope } from '../../health/drift-scope.ts';
import type { Cause } from '../../health/verdict.ts';
import type { Service } from '../context.ts';
import { changesTooWidely, changingRemark } from './changing-fields.ts';
import type { Monitor } from './monitor.ts';

interface JudgedDrift {
  /** Within the monitor's scope. */
  drift: Drift;
  vote: Cause | 'good';
  /** The `drift_ignore` entries for the part of it that changes at every check. */
  changing?: string[];
}

/** Whether the plain drift between two snapshots is all that is needed to judge them. */
export function needsOnlyPlainDrift({ settings, progress }: Monitor): boolean {
  const { changing } = progress.lists;
  const keepsChanging = Boolean(changing?.entries.length) || changesTooWidely(changing);
  return settings.drift_ignore.length + settings.calls.length === 0 && !keepsChanging;
}

export function judgePlainDrift({ sha256 }: Service, { settings }: Monitor, plain: Drift): JudgedDrift {
  const drift = withinScope(plain, settings);
  return { drift, vote: drift.changed ? driftCause(drift, driftKey(drift, settings, sha256)) : 'good' };
}

/** The drift that matters to a monitor, leaving out its `drift_ignore` and the `alsoIgnored` entries. */
export async function scopedDrift(
  { settings }: Monitor,
  before: Snapshot,
  after: Snapshot,
  alsoIgnored: readonly string[] = [],
): Promise<Drift> {
  const ignored = [...settings.drift_ignore, ...alsoIgnored];
  const [old, now] = [withoutIgnored(before, ignored), withoutIgnored(after, ignored)];
  const drift = await runYielding(compareSnapshotsSteps(old, now));
  return withinScope(withBrokenCalls(drift, settings.calls, before, after), settings);
}

const hasPromptInjection = (drift: Drift): boolean =>
  driftChanges(drift).some(({ isText, severity }) => isText && severity === 'risky');

/** A field that changes at every check counts by its name and not by its value, so that the cause stays the same. */
export async function judgeDrift(
  { sha256 }: Service,
  monitor: Monitor,
  baseline: Snapshot,
  current: Snapshot,
): Promise<JudgedDrift> {
  const { settings, progress } = monitor;
  const { entries = [], accepted = [] } = progress.lists.changing ?? {};
  const without = (ignored: string[]): Promise<Drift> => scopedDrift(monitor, baseline, current, ignored);
  const keyOf = (drift: Drift): string => driftKey(drift, settings, sha256);
  const keyFrom = (parts: unknown): string => sha256(JSON.stringify(parts)).slice(0, 16);

  const whole = await without([]);
  // Accepting that a text keeps changing does not accept whatever it may come to say.
  const isAlarming = entries.length > 0 && hasPromptInjection(whole);
  const drift = accepted.length === 0 || isAlarming || !whole.changed ? whole : await without(accepted);
  if (!drift.changed) return { drift, vote: 'good' };
  if (changesTooWidely(progress.lists.changing)) {
    const items = driftItems(drift).map(({ id, action, label }) => [id, action, label]);
    const remarks = [...brokenCallsRemark(drift, settings.calls), 'Many fields change at every check.'];
    return { drift, vote: driftCause(drift, keyFrom(items), remarks), changing: [] };
  }

  const unaccepted = entries.filter((entry) => isAlarming || !accepted.includes(entry));
  const steadyKey = keyOf(unaccepted.length > 0 ? await without(entries) : drift);
  const changing = steadyKey === keyOf(drift) ? [] : unaccepted;
  const key = changing.length > 0 ? keyFrom([steadyKey, changing, isAlarming]) : steadyKey;
  const remarks = [...brokenCallsRemark(drift, settings.calls), ...changingRemark(isAlarming ? [] : changing)];
  return { drift, vote: driftCause(drift, key, remarks), ...(changing.length > 0 && { changing }) };
}
