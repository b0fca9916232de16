import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRanges } from '../../src/net/address.ts';
import { readAddress } from '../../src/registry/address.ts';
import { readEntry } from '../../src/registry/entry.ts';
import { crawlerGuard } from '../../src/service/directory/visit.ts';

test.each([
  ['https://{tenant}.example.com/mcp', 'template'],
  ['https://example.com:{port}/mcp', 'template'],
  ['{baseUrl}/mcp', 'template'],
  ['https://example.com/mcp?key={api_key}', 'template'],
  ['https://example.com/%7Bid%7D/mcp', 'template'],
  ['https://example.com/mcp/[YOUR_TOKEN]', 'template'],
  ['https://example.com/<workspace>/mcp', 'template'],
  ['https://example.com/mcp?key=YOUR_API_KEY', 'template'],
  ['https://example.com/mcp/YOUR_WORKSPACE_ID', 'template'],
  ['https://example.com/%3Cworkspace%3E/mcp', 'template'],
  ['https://example.com/:tenant/mcp', 'template'],
  ['https://example.com/mcp?key=$API_KEY', 'template'],
  ['https://example.com/mcp?key=[KEY]&a=b', 'template'],
  ['https://example.com/mcp?filter[kind]=docs', 'url'],
  ['https://example.com/api:v1/$metadata', 'url'],
  ['https://user:secret@example.com/mcp', 'unusable'],
  ['wss://example.com/mcp', 'unusable'],
  ['example.com/mcp', 'unusable'],
  ['https://[2606:4700::1]/mcp', 'url'],
  ['https://your-key-finder.example.com/mcp?login', 'url'],
  [' https://example.com/mcp#{ignored} ', 'url'],
])('%s is of the kind %s', (url, kind) => {
  expect(readAddress(url).kind).toBe(kind);
});

test('what is shown of a URL has no query string or credentials', () => {
  for (const url of [
    'https://u:secret@example.com/mcp',
    'https://example.com/mcp?k=secret',
    'https://example.com/mcp?a={b}&k=secret',
  ])
    expect(readAddress(url).shown).toBe('https://example.com/mcp');
});

test('a placeholder is filled only by a default that is no secret', () => {
  const variables = { region: { default: 'eu' }, key: { default: 'k', isSecret: true }, tenant: { isRequired: true } };
  const remotes = ['region', 'key', 'tenant', 'constructor'].map((name) => ({ url: `/{${name}}`, variables }));
  expect(readEntry({ server: { name: 'a/b', remotes } }).urls).toEqual([
    '/eu',
    '/{key}',
    '/{tenant}',
    '/{constructor}',
  ]);
});

test('defaults cannot blow a URL up', () => {
  const remotes = [
    { url: `https://a.test/${'{a}'.repeat(10_000)}`, variables: { a: { default: 'x'.repeat(60_000) } } },
  ];
  expect(readEntry({ server: { name: 'a/b', remotes } }).urls).toEqual([remotes[0].url]);
});

test.each([
  [undefined, 'active'],
  ['Deprecated', 'deprecated'],
  ['suspended', 'deleted'],
])('an entry whose status is %s counts as %s', (status, expected) => {
  const _meta = { 'io.modelcontextprotocol.registry/official': { status } };
  expect(readEntry({ server: { name: 'a/b' }, _meta }).status).toBe(expected);
});

test('no odd field costs an entry its URL, or gives it a link that is not http', () => {
  const odd = fc.oneof(fc.jsonValue(), fc.constant('javascript:alert(1)'));
  const fields = fc.record({ version: odd, title: odd, description: odd, websiteUrl: odd, repository: odd });
  fc.assert(
    fc.property(fields, odd, odd, (server, _meta, remote) => {
      const remotes = [remote, { url: 'https://a.test/', variables: remote }];
      const entry = readEntry({ server: { ...server, name: 'a/b', remotes }, _meta });
      expect(entry).toMatchObject({ urls: ['https://a.test/'], website: null, status: 'active' });
    }),
    { seed: 7 },
  );
});

test.each([
  ['https://example.com/', '93.184.216.34', '', true],
  ['http://example.com/', '93.184.216.34', '', false],
  ['http://example.com/', '93.184.216.34', '10.0.0.0/8', false],
  ['https://example.com/', '10.0.0.1', '', false],
  ['http://intranet/', '10.0.0.1', '10.0.0.0/8', true],
  ['https://example.com/', '192.168.0.1', '10.0.0.0/8', false],
])('the address guard on %s at %s with the ranges "%s": %s', (url, address, ranges, allowed) => {
  const guard = crawlerGuard(parseRanges(ranges));
  expect((guard(new URL(url), null) ?? guard(new URL(url), address)) === null).toBe(allowed);
});
