import { isObject, type Json, member } from '../../../base/json.ts';
import type { Snapshot } from '../../../drift/snapshot.ts';
import type { Call } from '../../../probe/calls/schema.ts';
import { invalidFields } from '../../../service/errors.ts';
import { durationIn, rowsOf, textIn, withRows } from './rows.ts';
import { sampleArguments } from './sample-arguments.ts';

// Converts between a monitor's calls and their rows in the form.

export const CALLS = 'calls';
export const CALL_KINDS = ['tool', 'prompt', 'resource'] as const;

/** The buttons that change the rows and send nothing. Each holds a call or an expectation as JSON. */
export const ADD_CALL = 'add_call';
export const EXPECT = 'expect';
/** The calls that the list offers, as JSON. They are sent back so that the list outlives the test that found them. */
export const OFFERED_CALLS = 'offered_calls';

const MAX_OFFERED = 100;
const MAX_OFFER_LENGTH = 1000;

const jsonText = (value: Json | undefined): string => (value === undefined ? '' : JSON.stringify(value, null, 2));

const durationText = (value: string | number | undefined, unit: string): string =>
  typeof value === 'number' ? `${value}${unit}` : (value ?? '');

function rowOf(call: Call): URLSearchParams {
  const kind = CALL_KINDS.find((key) => call[key] !== undefined) ?? 'tool';
  const { contains = '', json, schema, within, error } = call.expect ?? {};
  return new URLSearchParams({
    kind,
    target: call[kind] ?? '',
    // A name that only repeats what is called is left blank, so that it follows when that is edited.
    name: call.name === call[kind] ? '' : (call.name ?? ''),
    arguments: jsonText(call.arguments),
    every: durationText(call.every, 's'),
    'expect.contains': contains,
    'expect.json': jsonText(json),
    'expect.schema': jsonText(schema),
    'expect.within': durationText(within, 'ms'),
    ...(error && { 'expect.error': 'on' }),
    ...(call.allow_side_effects && { allow_side_effects: 'on' }),
  });
}

export const withCalls = (values: URLSearchParams, calls: readonly Call[]): URLSearchParams =>
  withRows(values, CALLS, calls.map(rowOf));

function parseJson(text: string | null | undefined, field: string): Json | undefined {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch (error) {
    throw invalidFields({ [field]: `must be JSON, such as {"query": "report"}. ${(error as Error).message}` });
  }
}

function readCall(row: URLSearchParams, index: number): Record<string, unknown> {
  const json = (key: string): Json | undefined => parseJson(textIn(row, key), `${CALLS}.${index}.${key}`);
  const target = textIn(row, 'target');
  if (!target) throw invalidFields({ [`${CALLS}.${index}.target`]: 'is required, unless you remove this call' });
  const expect = {
    contains: row.get('expect.contains')?.replaceAll('\r\n', '\n') || undefined,
    json: json('expect.json'),
    schema: json('expect.schema'),
    within: durationIn(row, 'expect.within'),
    error: row.has('expect.error') || undefined,
  };
  return {
    name: textIn(row, 'name'),
    [CALL_KINDS.find((kind) => kind === row.get('kind')) ?? 'tool']: target,
    arguments: json('arguments'),
    expect: Object.values(expect).some((value) => value !== undefined) ? expect : undefined,
    allow_side_effects: row.has('allow_side_effects') || undefined,
    every: durationIn(row, 'every'),
  };
}

export const readCalls = (form: URLSearchParams): Record<string, unknown>[] => rowsOf(form, CALLS).map(readCall);

/** Whether the form was sent by a button that only changes its rows. */
export const changesRows = (form: URLSearchParams): boolean => form.get('intent') === ADD_CALL || form.has(EXPECT);

/** The rows to show again, with what such a button added. */
export function withChangedRows(form: URLSearchParams): URLSearchParams {
  const values = new URLSearchParams(form);
  const expectation = parseJson(form.get(EXPECT), CALLS);
  for (const [name, value] of Object.entries(isObject(expectation) ? expectation : {})) values.set(name, String(value));
  const rows = rowsOf(values, CALLS);
  if (form.get('intent') === ADD_CALL) rows.push(rowOf((parseJson(form.get(ADD_CALL), CALLS) ?? {}) as Call));
  return withRows(values, CALLS, rows);
}

/** What a call returned, as the value of the button that expects it from now on. */
export function expectationOf(index: number, { text, json }: { text: string | null; json?: unknown }): string | null {
  const field = `${CALLS}.${index}.expect`;
  if (typeof json === 'object' && json) return JSON.stringify({ [`${field}.json`]: jsonText(json as Json) });
  const start = text?.trim().match(/^.{1,80}/u)?.[0];
  return start ? JSON.stringify({ [`${field}.contains`]: start }) : null;
}

/** The calls that are safe to offer: read-only tools, prompts and resources. */
export function offerCalls({
  tools = [],
  prompts = [],
  resources = [],
}: Partial<Pick<Snapshot, 'tools' | 'prompts' | 'resources'>>): string {
  const promptArguments = (list: Json | undefined): string[][] =>
    (Array.isArray(list) ? list : [])
      .filter((it) => member(it, 'required'))
      .map((it) => [String(member(it, 'name')), 'test']);
  const calls: Call[] = [
    ...tools
      .filter(({ annotations }) => member(annotations, 'readOnlyHint') === true)
      .slice(0, MAX_OFFERED)
      .map(({ name, inputSchema }) => ({ tool: name, arguments: sampleArguments(inputSchema) })),
    ...prompts.map((prompt) => ({
      prompt: prompt.name,
      arguments: Object.fromEntries(promptArguments(prompt.arguments)),
    })),
    ...resources.map(({ uri }) => ({ resource: uri })),
  ];
  const isShort = (call: Call): boolean => JSON.stringify(call).length <= MAX_OFFER_LENGTH;
  return JSON.stringify(
    calls
      .slice(0, MAX_OFFERED)
      .map((call) => (isShort(call) ? call : { ...call, arguments: undefined }))
      .filter(isShort),
  );
}

/** Null until the server's lists have been read. */
export function offeredCalls(values: URLSearchParams): Call[] | null {
  const calls = parseJson(values.get(OFFERED_CALLS), CALLS);
  return Array.isArray(calls) ? (calls.filter(isObject) as Call[]) : null;
}
