import {
  type MonitorInput,
  type MonitorPatch,
  monitorInputSchema,
  monitorPatchSchema,
} from '../../../health/monitor-settings.ts';
import { resolveSettings } from '../../../health/resolve-settings.ts';
import { invalidFields, parseInput } from '../../../service/errors.ts';
import type { MonitorView } from '../../../service/monitors/schemas.ts';
import { TICK_ONE } from '../../components/form.tsx';
import type { FormProblem } from '../../respond.ts';
import { readWindows, withWindows } from './windows.tsx';

// Converts between a monitor's settings and its form fields, which have the same names.

type Config = MonitorView['config'];

const SWITCHES = [
  'strict_protocol_version',
  'require_tools',
  'verify_tls',
  'follow_redirects',
  'expect_auth',
  'paused',
] as const;
const TEXTS = [
  'name',
  'interval',
  'confirm_for',
  'protocol_version',
  'drift_mode',
  'drift_scope',
  'drift_severity',
  'webhook_url',
] as const;
const NAME_LISTS = ['expected_tools', 'drift_tools', 'ignore_findings'] as const;
const CHOICES = ['locations', 'clients', 'channels'] as const;
const OAUTH_KEYS = ['client_id', 'client_secret', 'scope', 'issuer'] as const;

/** The checkboxes of the tools that a test found. */
export const FOUND_TOOLS = 'found_tools';

const ANY_URL = 'https://example.com';

/** A value that is derived from other settings is left blank, so that it stays derived after saving. */
export function valuesOf(config: Config): URLSearchParams {
  const derived = resolveSettings({ url: config.url, interval: config.interval });
  const values = new URLSearchParams({ url: config.url });
  for (const key of TEXTS) values.set(key, String(config[key] ?? ''));
  for (const key of SWITCHES) if (config[key]) values.set(key, 'on');
  for (const key of NAME_LISTS) values.set(key, config[key].join('\n'));
  for (const key of CHOICES) for (const value of config[key] ?? []) values.append(key, value);
  for (const key of OAUTH_KEYS) values.set(`oauth.${key}`, config.oauth?.[key] ?? '');
  values.set('timeout', String(config.timeout / 1000));
  for (const key of ['name', 'timeout', 'confirm_for'] as const) if (config[key] === derived[key]) values.delete(key);
  const headerLines = Object.entries(config.headers).map((header) => header.join(': '));
  values.set('headers', headerLines.join('\n'));
  if (config.channels === null) values.set('all_channels', 'on');
  return withWindows(values, config.maintenance);
}

export function defaultValues(url: string): URLSearchParams {
  const values = valuesOf(resolveSettings({ url: ANY_URL }));
  values.set('url', url);
  values.delete('interval');
  return values;
}

const linesOf = (text: string | null): string[] =>
  (text ?? '')
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);

function readHeaders(text: string | null): Record<string, string> {
  const headers = linesOf(text).map((line, index): [string, string] => {
    const colon = line.indexOf(':');
    if (colon < 1) throw invalidFields({ headers: `line ${index + 1} must read Name: value` });
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  });
  if (new Set(headers.map(([name]) => name)).size < headers.length)
    throw invalidFields({ headers: 'a name is given twice' });
  return Object.fromEntries(headers);
}

/** Commas separate names, except in a name that is stored with one. */
function readNames(text: string | null, stored: readonly string[] = []): string[] {
  return linesOf(text).flatMap((line) => (stored.includes(line) ? line : linesOf(line.replaceAll(',', '\n'))));
}

/** Null stands for a default. */
function readSettings(form: URLSearchParams, stored?: Config): Record<string, unknown> {
  const text = (name: string): string | null => form.get(name)?.trim() || null;
  if (!form.has('locations')) throw invalidFields({ locations: TICK_ONE });
  const url = text('url') ?? '';
  const timeout = text('timeout');
  const maintenance = readWindows(form);
  const indexWithoutDays = maintenance.findIndex(({ days }) => days?.length === 0);
  if (indexWithoutDays >= 0) throw invalidFields({ [`maintenance.${indexWithoutDays}.days`]: TICK_ONE });
  const oauth = OAUTH_KEYS.map((key) => [key, text(`oauth.${key}`)]).filter(([, value]) => value);
  return {
    ...Object.fromEntries([
      ...TEXTS.map((key) => [key, text(key)]),
      ...SWITCHES.map((key) => [key, form.has(key)]),
      ...NAME_LISTS.map((key) => [key, readNames(form.get(key), stored?.[key])]),
      ...CHOICES.map((key) => [key, form.getAll(key)]),
    ]),
    url: url.includes('://') ? url : `https://${url}`,
    headers: readHeaders(form.get('headers')),
    timeout: timeout && /^[\d.]+$/.test(timeout) ? `${timeout}s` : timeout,
    expected_tools: [...readNames(form.get('expected_tools'), stored?.expected_tools), ...form.getAll(FOUND_TOOLS)],
    oauth: oauth.length > 0 ? Object.fromEntries(oauth) : null,
    maintenance,
    ...(form.has('all_channels') && { channels: null }),
  };
}

export function readPatch(form: URLSearchParams, stored: Config): MonitorPatch {
  return parseInput(monitorPatchSchema, readSettings(form, stored));
}

export function readInput(form: URLSearchParams): MonitorInput {
  const given = Object.entries(readSettings(form)).filter(([, value]) => value !== null);
  return parseInput(monitorInputSchema, Object.fromEntries(given));
}

/** The submitted values, for showing the form again. Ticked tools are added to the expected tools. */
export function resubmittedValues(form: URLSearchParams): URLSearchParams {
  const values = withWindows(form, readWindows(form));
  const expected = new Set([...linesOf(form.get('expected_tools')), ...form.getAll(FOUND_TOOLS)]);
  values.set('expected_tools', [...expected].join('\n'));
  values.delete(FOUND_TOOLS);
  return values;
}

/** The API counts the timeout in milliseconds, and the form in seconds. */
export function withTimeoutInSeconds(problem: FormProblem): FormProblem {
  const { timeout } = problem.fields;
  if (!timeout?.startsWith('must')) return problem;
  const inSeconds = timeout.replace(/ \(.*\)/, '').replace(/(\d{4,})( ms)?/g, (_, ms) => `${ms / 1000} s`);
  return { ...problem, fields: { ...problem.fields, timeout: inSeconds } };
}
