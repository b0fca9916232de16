import { expect, test } from 'vitest';
import { displayUrl, parseEndpoint, parseHeaders } from '../../src/probe/endpoint.ts';

test.each([
  ['mcp.example.com/mcp', 'https://mcp.example.com/mcp'],
  ['localhost:3000/mcp', 'https://localhost:3000/mcp'],
  ['127.0.0.1:1//mcp', 'https://127.0.0.1:1//mcp'],
  ['\u200b http://127.0.0.1:1/mcp\u200e', 'http://127.0.0.1:1/mcp'],
  ['http://127.0.0.1:1/a\u200cb', 'http://127.0.0.1:1/a%E2%80%8Cb'],
  ['[::1]:8080', 'https://[::1]:8080/'],
  [' HTTP://Example.COM/Mcp?token=secret#x\n', 'http://example.com/Mcp'],
])('%j is shown as %s', (typed, shown) => expect(displayUrl(parseEndpoint(typed))).toBe(shown));

test.each([
  ['', 'empty'],
  ['https://{tenant}.example.com/mcp', 'placeholder {tenant}'],
  ['https://example.com/mcp?key=${API_KEY}', 'placeholder ${API_KEY}'],
  ['ftp://example.com', 'http or https'],
  ['https://me:secret@example.com', 'credentials'],
  ['not a url', 'not a valid URL'],
  ['docs,http://127.0.0.1:1/mcp', 'not a valid URL'],
  ['“http://127.0.0.1:1/mcp”', 'not a valid URL'],
  ['not-a-url', 'not a valid URL'],
  ['./servers.txt', 'not a valid URL'],
  [`https://example.com/${'x'.repeat(2048)}`, '2048'],
])('%j is refused', (typed, cause) => {
  expect(() => parseEndpoint(typed)).toThrow(cause);
  expect(() => parseEndpoint(typed)).not.toThrow('secret');
});

test('header names are lowercased, and cannot reframe the request', () => {
  expect(parseHeaders({ 'X-Key': ' a ', 'Content-Length': '1', Host: 'other' })).toEqual({ 'x-key': 'a' });
  expect(() => parseHeaders({ 'X-Key': 'a\r\nX-Other: b' })).toThrow('X-Key');
  expect(() => parseHeaders({ 'X Key': 'a' })).toThrow('header name');
});
