import { withoutNulls } from '../../../base/json.ts';
import { sendsCredential } from '../../../health/monitor-secrets.ts';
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
import { onlyEdited, trackEdits } from '../../edits.ts';
import { type SecretFields, WHOLE } from '../../held-secrets.ts';
import type { FormProblem } from '../../respond.ts';
import { typedUrl } from '../../typed-url.ts';
import { readCalls, withCalls, withChangedRows } from './call-values.ts';
import { durationIn, textIn } from './rows.ts';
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
/** The settings count these in milliseconds, and the form in seconds. */
const MILLISECONDS = ['timeout', 'slow_after'] as const;
/** Text areas with one `name: value` a line. */
const PAIRS = ['headers', 'labels'] as const;
const GROUPS = { oauth: ['client_id', 'client_secret', 'scope', 'issuer'], tls: ['ca', 'cert', 'key'] };
/** Unless they are given, these follow from other settings. */
const DERIVED = ['name', 'timeout', 'confirm_for'];

export const SECRET_FIELDS: SecretFields = {
  url: /(\?)[^"'\s]+/g,
  headers: /^([^:\r\n]+: *)\S.*$/gm,
  'oauth.client_secret': WHOLE,
  'tls.key': WHOLE,
  webhook_url: /^(\s*\w+:\/\/[^/]+\/).+$/g,
};

/** The checkboxes of the tools that a test found. */
export const FOUND_TOOLS = 'found_tools';

/** Set when a check found that the server wants a token. A monitor that is given none then expects the challenge. */
export const WANTS_TOKEN = 'wants_token';

/** The checkbox by which the owner agrees that a move to another origin ends the monitor's authorization. */
export const DROP_GRANT = 'drop_grant';

const ANY_URL = 'https://example.com';

/** A derived setting that is not among `givenKeys` is left blank, so that it stays derived after saving. */
export function valuesOf(config: Config, givenKeys: readonly string[]): URLSearchParams {
  const values = new URLSearchParams({ url: config.url, drift_ignore: config.drift_ignore.join('\n') });
  for (const key of TEXTS) values.set(key, String(config[key] ?? ''));
  for (const key of SWITCHES) if (config[key]) values.set(key, 'on');
  for (const key of NAME_LISTS) values.set(key, config[key].join('\n'));
  for (const key of CHOICES) for (const value of config[key] ?? []) values.append(key, value);
  for (const key of MILLISECONDS) values.set(key, config[key] ? String(config[key] / 1000) : '');
  for (const key of PAIRS)
    values.set(
      key,
      Object.entries(config[key])
        .map((pair) => pair.join(': '))
        .join('\n'),
    );
  for (const group of ['oauth', 'tls'] as const) {
    for (const [key, value] of Object.entries(config[group] ?? {})) values.set(`${group}.${key}`, value);
  }
  for (const key of DERIVED) if (!givenKeys.includes(key)) values.delete(key);
  if (config.channels === null) values.set('all_channels', 'on');
  return withWindows(withCalls(values, config.calls), config.maintenance);
}

export function defaultValues(): URLSearchParams {
  const values = valuesOf(resolveSettings({ url: ANY_URL }), []);
  values.delete('url');
  values.delete('interval');
  return values;
}

const linesOf = (text: string | null): string[] =>
  (text ?? '')
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);

function readPairs(form: URLSearchParams, key: (typeof PAIRS)[number]): Record<string, string> {
  // A label holds no comma, and a channel's form separates labels by commas.
  const lines = key === 'labels' ? readNames(form.get(key)) : linesOf(form.get(key));
  const pairs = lines.map((line, index): [string, string] => {
    const separator = line.search(key === 'labels' ? /[:=]/ : /:/);
    if (separator < 1)
      throw invalidFields({ [key]: `${key === 'labels' ? 'entry' : 'line'} ${index + 1} must read Name: value` });
    return [line.slice(0, separator).trim(), line.slice(separator + 1).trim()];
  });
  if (new Set(pairs.map(([name]) => name)).size < pairs.length) throw invalidFields({ [key]: 'a name is given twice' });
  return Object.fromEntries(pairs);
}

/** Commas separate names, except in a name that is stored with one. */
function readNames(text: string | null, stored: readonly string[] = []): string[] {
  return linesOf(text).flatMap((line) => (stored.includes(line) ? line : linesOf(line.replaceAll(',', '\n'))));
}

function readGroup(form: URLSearchParams, group: string, keys: string[]): Record<string, string> | null {
  const given = keys.map((key) => [key, textIn(form, `${group}.${key}`)]).filter(([, value]) => value);
  return given.length > 0 ? Object.fromEntries(given) : null;
}

/** Null stands for a default. */
function readSettings(form: URLSearchParams, stored?: Config): Record<string, unknown> {
  if (!form.has('locations')) throw invalidFields({ locations: TICK_ONE });
  return {
    ...Object.fromEntries([
      ...TEXTS.map((key) => [key, textIn(form, key) ?? null]),
      ...SWITCHES.map((key) => [key, form.has(key)]),
      ...NAME_LISTS.map((key) => [key, readNames(form.get(key), stored?.[key])]),
      // The form shows choices in its own order, which is no edit.
      ...CHOICES.map((key) => [key, form.getAll(key).sort()]),
      ...MILLISECONDS.map((key) => [key, durationIn(form, key) ?? null]),
      ...PAIRS.map((key) => [key, readPairs(form, key)]),
      ...Object.entries(GROUPS).map(([group, keys]) => [group, readGroup(form, group, keys)]),
    ]),
    url: typedUrl(form.get('url')),
    expected_tools: [...readNames(form.get('expected_tools'), stored?.expected_tools), ...form.getAll(FOUND_TOOLS)],
    drift_ignore: linesOf(form.get('drift_ignore')),
    calls: readCalls(form),
    maintenance: readWindows(form),
    ...(form.has('all_channels') && { channels: null }),
  };
}

/** A stored monitor, and which of its settings its owner gave. */
export interface Stored {
  config: Config;
  givenKeys: string[];
}

export function editValues({ config, givenKeys }: Stored): URLSearchParams {
  return trackEdits(valuesOf(config, givenKeys), (values) => readSettings(values, config));
}

export function readPatch(form: URLSearchParams, { config, givenKeys }: Stored): MonitorPatch {
  const edited = onlyEdited(form, (values) => readSettings(values, config), valuesOf(config, givenKeys));
  return parseInput(monitorPatchSchema, edited);
}

export function readInput(form: URLSearchParams): MonitorInput {
  const input = parseInput(monitorInputSchema, withoutNulls(readSettings(form)));
  return form.get(WANTS_TOKEN) && !sendsCredential(resolveSettings(input)) ? { ...input, expect_auth: true } : input;
}

/** The submitted values, for showing the form again. Ticked tools are added to the expected tools. */
export function resubmittedValues(form: URLSearchParams): URLSearchParams {
  const values = withWindows(withChangedRows(form));
  const expected = new Set([...linesOf(form.get('expected_tools')), ...form.getAll(FOUND_TOOLS)]);
  values.set('expected_tools', [...expected].join('\n'));
  values.delete(FOUND_TOOLS);
  return values;
}

/** The service words its errors for the API, with milliseconds and the keys of settings. */
export function inFormWords(problem: FormProblem): FormProblem {
  const fields = Object.entries(problem.fields).map(([path, text]) => {
    const worded = text.replace(/\b[a-z]+_[a-z_]+\b/g, (key) =>
      key in monitorInputSchema.shape ? key.replaceAll('_', ' ') : key,
    );
    if (!MILLISECONDS.some((key) => key === path) || !text.startsWith('must')) return [path, worded];
    return [
      path,
      worded.replace(/ \(.*\)/, '').replace(/(\d{4,})( ms)?|(\d+) ms/g, (ms) => `${Number.parseInt(ms, 10) / 1000} s`),
    ];
  });
  return { ...problem, fields: Object.fromEntries(fields) };
}
