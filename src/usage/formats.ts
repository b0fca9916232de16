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

/** Every record that holds a call has one of these in its text, so the others need not be parsed. */
export const MAY_HOLD_CALL = /tools\\?\/call|"(?:mcp_)?tool_use"|execute_tool/;

const listAt = (value: Json | undefined, key: string): Json[] => {
  const found = member(value, key);
  return Array.isArray(found) ? found : [];
};

const asText = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && value ? value : undefined;

function fromRequest({ params }: JsonObject): RecordedCall[] {
  const name = asText(member(params, 'name'));
  const given = member(params, 'arguments') ?? {};
  return name ? [{ name, arguments: isObject(given) ? given : undefined }] : [];
}

/** A Claude Code transcript has a line for each message. Tools without the prefix are Claude Code's own. */
function fromMessage({ message }: JsonObject): RecordedCall[] {
  return listAt(message, 'content').flatMap((block) => {
    const [type, name, input] = [member(block, 'type'), asText(member(block, 'name')), member(block, 'input')];
    const server = type === 'mcp_tool_use' ? asText(member(block, 'server_name')) : undefined;
    if (!name || !(server || (type === 'tool_use' && name.startsWith('mcp__')))) return [];
    const id = asText(member(block, 'id'));
    return [{ name: server ? `mcp__${server}__${name}` : name, arguments: isObject(input) ? input : undefined, id }];
  });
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
function fromSpan(span: JsonObject): RecordedCall[] {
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
  if (!isCall || !name) return [];
  const recorded = attribute('gen_ai.tool.call.arguments');
  const given = typeof recorded === 'string' ? parseOrUndefined(recorded) : recorded;
  const idOf = (spanId: Json | undefined): string | undefined => asText(spanId) && `${asText(span.traceId)}${spanId}`;
  return [
    { name, arguments: isObject(given) ? given : undefined, id: idOf(span.spanId), parentId: idOf(span.parentSpanId) },
  ];
}

export function callsIn(record: JsonObject): RecordedCall[] {
  if (record.method === 'tools/call') return fromRequest(record);
  return isObject(record.message) ? fromMessage(record) : fromSpan(record);
}
