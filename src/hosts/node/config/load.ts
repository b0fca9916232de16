import type { ChannelInput } from '../../../alerts/channel-types.ts';
import type { JsonObject } from '../../../base/json.ts';
import { mapSteps, runSync, type Steps } from '../../../base/steps.ts';
import type { MonitorInput } from '../../../health/monitor-settings.ts';
import { resolveSettings, SettingError } from '../../../health/resolve-settings.ts';
import { type ConfigDocument, type Path, type Problem, readDocumentSteps } from './document.ts';
import { type ConfigSections, configSchema } from './schema.ts';
import { SecretFiles } from './secret-files.ts';
import { validate } from './validate.ts';
import { type Environment, Variables } from './variables.ts';

type Named<Item> = Item & { name: string };

/** A valid file, with its variables and `defaults` filled in. Lists keep the file's order. */
export interface Config extends Omit<ConfigSections, 'defaults' | 'monitors' | 'channels'> {
  monitors: Named<MonitorInput>[];
  channels: Named<ChannelInput>[];
  /** The values that were taken from the environment and from files. */
  secrets: string[];
  /** Gives the line numbers for problems that are found later. */
  document: ConfigDocument;
}

/** A monitor's own keys, headers and labels override `defaults`. A key that it leaves blank gets the built-in default. */
function withDefaults(monitor: MonitorInput, written: JsonObject, defaults: Partial<MonitorInput>): MonitorInput {
  const inherited = Object.fromEntries(Object.entries(defaults).filter(([key]) => written[key] !== null));
  const merged = { ...inherited, ...monitor };
  for (const key of ['headers', 'labels'] as const) {
    if (!monitor[key] || !defaults[key]) continue;
    const spelling = (name: string): string => (key === 'headers' ? name.toLowerCase() : name);
    const own = new Set(Object.keys(written[key] ?? {}).map(spelling));
    const shared = Object.entries(defaults[key]).filter(([name]) => !own.has(spelling(name)));
    merged[key] = { ...Object.fromEntries(shared), ...monitor[key] };
  }
  return merged;
}

/** Where a monitor's key was written: with the monitor, or under `defaults`. */
export function monitorKeyPath({ value }: ConfigDocument, index: number, key: string): Path {
  const written = (value.monitors as JsonObject[])[index] as JsonObject;
  const inherited = !(key in written) && key in ((value.defaults ?? {}) as JsonObject);
  return inherited ? ['defaults', key] : ['monitors', index, key];
}

function repeatedNames<Key extends string>(
  section: string,
  items: readonly Record<Key, string>[],
  key: Key,
): Problem[] {
  const seen = new Set<string>();
  return items.flatMap(({ [key]: name }, index) => {
    const repeated = seen.has(name);
    seen.add(name);
    return repeated
      ? [{ path: [section, index, key], message: `two are named "${name}"; give each its own ${key}` }]
      : [];
  });
}

function* parseSectionsSteps(
  text: string,
  file: string,
  variables: Variables,
  wanted: (key: string) => boolean,
): Steps<Config> {
  const document = yield* readDocumentSteps(text, file);
  const sections = Object.fromEntries(Object.entries(document.value).filter(([key]) => wanted(key)));
  yield;
  const expanded = variables.expand(sections, []) as JsonObject;
  if (variables.problems.length > 0) throw document.error(variables.problems);
  yield;
  const { defaults = {}, ...given } = validate(configSchema, expanded, document);

  const problems: Problem[] = [];
  const monitors = yield* mapSteps((given.monitors ?? []).entries(), ([index, monitor]) => {
    const input = withDefaults(monitor, (expanded.monitors as JsonObject[])[index] as JsonObject, defaults);
    try {
      return { ...input, name: resolveSettings(input).name };
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      const path = monitorKeyPath(document, index, error.key);
      const whose = path[0] === 'defaults' && input.name ? ` (for ${input.name})` : '';
      problems.push({ path, message: error.problem + whose });
      return { ...input, name: input.name ?? String(index) };
    }
  });
  const channels = (given.channels ?? []).map((channel) => ({ ...channel, name: channel.name ?? channel.type }));
  problems.push(
    ...repeatedNames('monitors', monitors, 'name'),
    ...repeatedNames('channels', channels, 'name'),
    ...repeatedNames('locations', given.locations ?? [], 'name'),
    ...repeatedNames('status_pages', given.status_pages ?? [], 'slug'),
  );
  if (problems.length > 0) throw document.error(problems);
  return { ...given, monitors, channels, secrets: [...variables.values], document };
}

// `x-` keys are a place for YAML anchors.
const isSection = (key: string): boolean => !key.startsWith('x-') && key !== '$schema';

/** Reads the text of `mcp-lookout.yaml`. Throws an `InputError` that gives the file, line and key of each mistake. */
export function parseConfigSteps(
  text: string,
  file: string,
  environment: Environment = process.env,
  files = new SecretFiles(file),
): Steps<Config> {
  return parseSectionsSteps(text, file, new Variables(environment, files), isSection);
}

/** Like `parseConfigSteps`, but reads only the monitors, so the other sections' variables need not be set. */
export function parseConfigMonitors(
  text: string,
  file: string,
  environment: Environment = process.env,
): Pick<Config, 'monitors' | 'secrets'> {
  const wanted = (key: string): boolean =>
    key === 'defaults' || key === 'monitors' || (isSection(key) && !Object.hasOwn(configSchema.shape, key));
  return runSync(parseSectionsSteps(text, file, new Variables(environment, new SecretFiles(file)), wanted));
}
