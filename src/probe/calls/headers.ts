import { isObject, type Json, member } from '../../base/json.ts';
import type { HeaderMap } from '../../net/network.ts';
import { HEADER_NAME } from '../endpoint.ts';

// 2026-07-28 mirrors parts of a call in HTTP headers, and a server must refuse a call that lacks them.

const PLAIN_VALUE = /^(?! )[\x20-\x7e]*(?<! )$/;
const LOOKS_ENCODED = /^=\?base64\?.*\?=$/;

function encodeValue(text: string): string {
  if (text !== '' && PLAIN_VALUE.test(text) && !LOOKS_ENCODED.test(text)) return text;
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(''))}?=`;
}

function addParameterHeaders(headers: HeaderMap, schema: Json | undefined, value: Json): void {
  if (isObject(value)) {
    const properties = member(schema, 'properties');
    for (const [key, inner] of Object.entries(value)) addParameterHeaders(headers, member(properties, key), inner);
    return;
  }
  const name = member(schema, 'x-mcp-header');
  if (typeof name === 'string' && HEADER_NAME.test(name) && typeof value !== 'object') {
    headers[`mcp-param-${name.toLowerCase()}`] = encodeValue(String(value));
  }
}

/** `name` is that of the tool or prompt, or the resource's URI. */
export function mirroredHeaders(name: string, inputSchema: Json | undefined, args: Json): HeaderMap {
  const headers = { 'mcp-name': encodeValue(name) };
  addParameterHeaders(headers, inputSchema, args);
  return headers;
}
