// Reads the tool calls in one record of any supported format.
import { isObject, type Json, type JsonObject, member, parseOrUndefined } from '../base/json.ts';

export interface RecordedCall {
  /** As recorded, so it may have a client's prefix, as in `mcp__docs__search`. */
  name: string;
  /** Undefined if they were not recorded, or were cut short. */
  arguments: JsonObject | undefined;
  /** Two records with the same id, or of which one is the other's parent, are one call. */
  id?: string;
  parentId?: string;
}

/** Whatever holds a call has one of these in its text, escaped or not, so the rest need not be parsed. */
export const MAY_HOLD_CALL = /tools\\*\/call|tool_use["\\]|execute_tool/;
/** A call has one of these outside the objects that it holds. */
export const MAY_BE_CALL = new RegExp(`${MAY_HOLD_CALL.source}|"attributes"`);
/** The same for every record that `callsIn` knows. */
export const MAY_BE_RECORD = new RegExp(`${MAY_BE_CALL.source}|"(?:message|result)"`);

const listAt = (value: Json | undefined, key: string): Json[] => {
  const found = member(value, key);
  return Array.isArray(found) ? found : [];
};

const asText = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && value ? value : undefined;

function fromRequest({ method, params }: JsonObject): RecordedCall[] | undefined {
  const name = asText(member(params, 'name'));
  if (method !== 'tools/call' || !name) return undefined;
  const given = member(params, 'arguments') ?? {};
  return [{ name, arguments: isObject(given) ? given : undefined }];
}

/** A content block of a Claude message. Tools without the prefix are Claude Code's own. */
function fromBlock({ type, name, input, id, server_name }: JsonObject): RecordedCall[] | undefined {
  if ((type !== 'tool_use' && type !== 'mcp_tool_use') || typeof name !== 'string') return undefined;
  const prefixed = asText(server_name) ? `mcp__${server_name}__${name}` : name;
  if (!prefixed.startsWith('mcp__')) return [];
  return [{ name: prefixed, arguments: isObject(input) ? input : undefined, id: asText(id) }];
}

/** A Claude Code transcript has a line for each message. Its text and its tools' results may quote calls, but make none. */
function fromMessage({ message }: JsonObject): RecordedCall[] | undefined {
  if (!member(message, 'role')) return undefined;
  return listAt(message, 'content').flatMap((block) => (isObject(block) && fromBlock(block)) || []);
}

/** An OTLP `AnyValue` as plain JSON. Its integers are written as strings, and one with no member is null. */
function fromAnyValue(value: Json | undefined): Json {
  if (!isObject(value)) return null;
  if (value.kvlistValue) {
    const pairs = listAt(value.kvlistValue, 'values');
    return Object.fromEntries(
      pairs.map((pair) => [asText(member(pair, 'key')) ?? '', fromAnyValue(member(pair, 'value'))]),
    );
  }
  if (value.arrayValue) return listAt(value.arrayValue, 'values').map(fromAnyValue);
  const number = value.intValue ?? value.doubleValue;
  if (typeof number === 'string' || typeof number === 'number') return Number(number);
  return value.stringValue ?? value.boolValue ?? value.bytesValue ?? null;
}

/** By OpenTelemetry's semantic conventions for MCP and GenAI, under which recording the arguments is optional. */
function fromSpan(span: JsonObject): RecordedCall[] | undefined {
  const attributes = listAt(span, 'attributes');
  const attribute = (key: string): Json =>
    fromAnyValue(
      member(
        attributes.find((pair) => member(pair, 'key') === key),
        'value',
      ),
    );
  const nameInTitle = /^tools\/call (.+)/s.exec(asText(span.name) ?? '')?.[1];
  const isCall =
    nameInTitle ||
    attribute('mcp.method.name') === 'tools/call' ||
    attribute('gen_ai.operation.name') === 'execute_tool';
  const name = asText(attribute('gen_ai.tool.name')) ?? nameInTitle;
  if (!isCall || !name) return undefined;
  const recorded = attribute('gen_ai.tool.call.arguments');
  const given = typeof recorded === 'string' ? parseOrUndefined(recorded) : recorded;
  const idOf = (spanId: Json | undefined): string | undefined => asText(spanId) && `${asText(span.traceId)}${spanId}`;
  return [
    { name, arguments: isObject(given) ? given : undefined, id: idOf(span.spanId), parentId: idOf(span.parentSpanId) },
  ];
}

/** Undefined for a record of an unknown kind, which may wrap others. */
export function callsIn(record: JsonObject): RecordedCall[] | undefined {
  const isResponse = 'jsonrpc' in record && 'result' in record;
  return fromRequest(record) ?? fromBlock(record) ?? fromMessage(record) ?? (isResponse ? [] : fromSpan(record));
}

/** A call that was cut off, or logged in another notation than JSON, still names its tool. */
export function callInDamaged(text: string): RecordedCall | undefined {
  const name = /\bname\W{1,8}(?:tools\\*\/call |execute_tool )?(\w[\w./-]*)/.exec(text)?.[1];
  return name ? { name, arguments: undefined } : undefined;
}
