// Holds one server's drift against its recorded calls.
import { isObject, type Json, type JsonObject, pointerSteps } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import type { CallExample, Change, Drift, ToolDrift, ToolUsage } from '../drift/model/drift.ts';
import { change } from '../drift/model/rules.ts';
import { atLeast, effectiveSeverity, highest, type Severity } from '../drift/model/severity.ts';
import type { Snapshot } from '../drift/snapshot.ts';
import { summarize } from '../drift/summary.ts';
import type { Tool } from '../drift/tool-list.ts';
import { type SchemaPosition, Validator } from '../drift/validate.ts';

const MAX_EXAMPLES = 3;

/** The changes that make a schema refuse some calls. An unusable schema is not one, since clients then drop the tool. */
const isInputBreak = ({ rule, severity }: Change): boolean =>
  rule.startsWith('input-') && rule !== 'input-schema-unusable' && atLeast(severity, 'risky');

export interface CallSite {
  file: string;
  line: number;
  /** The length of its record, which bounds the work of validating it. */
  size: number;
}

/** Undefined for a tool that has no usable schema, or whose name several tools share. */
function validatorOf(tools: Tool[] = []): Validator | undefined {
  const schema = tools.length === 1 ? tools[0]?.inputSchema : undefined;
  return isObject(schema) ? new Validator(schema) : undefined;
}

/** A quick test that spares most calls the walk along both schemas. */
function usesAny(given: JsonObject, names: Set<string>): boolean {
  const pending: Json[] = names.size > 0 ? [given] : [];
  for (const value of pending) {
    if (typeof value !== 'object' || value === null) continue;
    for (const key of Object.keys(value)) {
      if (names.has(key)) return true;
      pending.push((value as JsonObject)[key] as Json);
    }
  }
  return false;
}

/** Counts the calls to one removed or changed tool. */
class ToolTally {
  readonly usage: ToolUsage;
  /** The paths of the input breaks that some call met. */
  private readonly met = new Set<string>();
  private readonly breakPaths: Set<string>;
  /** Why the first call broke that no listed change explains. */
  private unexplained: SchemaPosition | undefined;
  /** Undefined for a removed tool. */
  private readonly drift: ToolDrift | undefined;
  private readonly hasNewInput: boolean;
  /** The last name of each removed parameter. */
  private readonly removedNames: Set<string>;
  private readonly old: Validator | undefined;
  private readonly now: Validator | undefined;

  constructor(name: string, before: Tool[] | undefined, after: Tool[] | undefined, drift?: ToolDrift) {
    const changes = drift?.changes ?? [];
    this.usage = { name, calls: 0, broken: 0, unchecked: 0, examples: [] };
    this.drift = drift;
    this.breakPaths = new Set(changes.filter(isInputBreak).map(({ path }) => path));
    this.hasNewInput = changes.some(({ path, severity }) => path.startsWith('/inputSchema') && severity !== 'cosmetic');
    const removals = changes.filter(({ rule }) => rule === 'input-parameter-removed');
    this.removedNames = new Set(removals.flatMap(({ path }) => pointerSteps(path).slice(-1)));
    [this.old, this.now] = [validatorOf(before), validatorOf(after)];
  }

  judge(given: JsonObject | undefined, site: CallSite): void {
    const reasons = this.reasonsToBreak(given, site.size);
    if (reasons === 'undecided') this.usage.unchecked++;
    if (reasons === 'undecided' || reasons.length === 0) return;
    const { file, line } = site;
    const example: CallExample = { file, line, parameter: reasons[0]?.parameter || null };
    if (this.usage.broken++ < MAX_EXAMPLES) this.usage.examples.push(example);
    const explained = reasons.filter(({ schemaPath }) => this.breakPaths.has(schemaPath));
    for (const { schemaPath } of explained) this.met.add(schemaPath);
    if (explained.length === 0) this.unexplained ??= reasons[0];
  }

  private reasonsToBreak(given: JsonObject | undefined, size: number): SchemaPosition[] | 'undecided' {
    const { old, now } = this;
    if (!this.drift) return given && old?.accepts(given, size) === false ? [] : [{ parameter: '', schemaPath: '' }];
    if (!this.hasNewInput) return [];
    if (!given || !old || !now) return 'undecided';
    const refusals = now.violations(given, size);
    const removals = usesAny(given, this.removedNames) ? old.removedIn(now, given, size) : [];
    if (refusals.length === 0 && removals.length === 0) return [];
    const wasAccepted = old.accepts(given, size);
    if (wasAccepted === false) return [];
    if (wasAccepted === 'undecided' || refusals === 'undecided' || removals === 'undecided') return 'undecided';
    return [...removals, ...refusals];
  }

  /** The tool's drift, with the breaks that no call meets marked as unused. */
  annotate(drift: ToolDrift): ToolDrift {
    const { calls, broken, unchecked } = this.usage;
    const isKnown = unchecked === 0 && !this.unexplained;
    const changes = drift.changes.map((found) =>
      isKnown && isInputBreak(found) && !this.met.has(found.path) ? { ...found, unused: true } : found,
    );
    // Closing an object is compatible in theory, but real callers may send names that the schema never declared.
    if (this.unexplained && !changes.some((found) => isInputBreak(found) && found.severity === 'breaking')) {
      const { schemaPath, parameter } = this.unexplained;
      const subject = parameter.endsWith('*') ? 'an undeclared name' : parameter || 'their arguments';
      changes.unshift(
        change('recorded-calls-refused', schemaPath, `the new schema refuses recorded calls for ${subject}`),
      );
    }
    return {
      ...drift,
      severity: highest(changes.map(effectiveSeverity)) as Severity,
      changes,
      usage: { calls, broken },
    };
  }
}

export class ServerUsage {
  private calls = 0;
  private readonly drift: Drift;
  private readonly tallies = new Map<string, ToolTally>();

  constructor(before: Snapshot, after: Snapshot, drift: Drift) {
    const [old, now] = [groupBy(before.tools, ({ name }) => name), groupBy(after.tools, ({ name }) => name)];
    this.drift = drift;
    for (const name of drift.removed) this.tallies.set(name, new ToolTally(name, old.get(name), undefined));
    for (const tool of drift.modified) {
      this.tallies.set(tool.name, new ToolTally(tool.name, old.get(tool.name), now.get(tool.name), tool));
    }
  }

  add(tool: string, given: JsonObject | undefined, site: CallSite): void {
    const tally = this.tallies.get(tool);
    this.calls++;
    if (!tally) return;
    tally.usage.calls++;
    tally.judge(given, site);
  }

  /** Judges a call that was added without its arguments, now that a second record of it has them. */
  addArguments(tool: string, given: JsonObject, site: CallSite): void {
    const tally = this.tallies.get(tool);
    if (!tally?.usage.unchecked) return;
    tally.usage.unchecked--;
    tally.judge(given, site);
  }

  /** With no recorded call at all, nothing is known about the callers, so no break is unused. */
  result(): Drift {
    const { drift, calls } = this;
    if (calls === 0) return { ...drift, usage: { calls, broken: 0, tools: [] } };
    const tools = Array.from(this.tallies.values(), ({ usage }) => usage);
    return summarize({
      ...drift,
      modified: drift.modified.map((tool) => this.tallies.get(tool.name)?.annotate(tool) ?? tool),
      usage: { calls, broken: tools.reduce((sum, { broken }) => sum + broken, 0), tools },
    });
  }
}
