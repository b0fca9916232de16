import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createJsonRedactor } from '../../src/probe/redaction/redact.ts';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { probeServer } from './support.ts';

test('an echoed credential is redacted, so a new one is no change of the list', async () => {
  const edit = (result, { headers, path }) => ({
    ...result,
    tools: [tool('a', {}, { description: `${headers.authorization.slice(7)} ${path} ${headers['x-region']}` })],
  });
  const server = await startMcpServer({ edit });
  onTestFinished(() => server.close());
  const look = (token, memory) =>
    probeServer(server, {
      url: `${server.url}?api_key=key-${token}`,
      headers: { Authorization: `Bearer ${token}`, 'X-Region': 'europe-north-1' },
      memory,
    });
  const first = await look('first-secret-token');
  const second = await look('second/secret=token', first.memory);
  expect(second.list.read()[0].description).toBe('*** /mcp?api_key=*** europe-north-1');
  expect(second.list.hash).toBe(first.list.hash);
});

test('a cursor that holds a credential goes back whole, and into no memory, trace or evidence', async () => {
  const secret = 'a-rather-long-secret';
  const server = await startMcpServer({
    edit: (result, { rpc }) =>
      rpc.params.cursor === `${secret}:2`
        ? { ...result, tools: [tool('last')] }
        : { ...result, nextCursor: `${secret}:2` },
  });
  onTestFinished(() => server.close());
  const lines = [];
  const look = () => probeServer(server, { headers: { 'x-api-key': secret } }, { trace: (line) => lines.push(line) });
  const paged = await look();
  expect(paged.result).toMatchObject({ status: 'up', toolCount: 3 });
  server.settings.intercept = (call) =>
    call.send(401, `Bad key ${secret}`, { 'www-authenticate': `Bearer error="${secret}"` });
  expect(JSON.stringify([paged, await look(), lines])).not.toContain(secret);
});

test('it is redacted as common writers of JSON and URLs escape it, and the JSON stays whole', () => {
  const escapes = [
    JSON.stringify,
    (text) => JSON.stringify(text).replaceAll('/', '\\/'),
    (text) => JSON.stringify(text).replaceAll('=', '\\u003d'),
    (text) => JSON.stringify(encodeURIComponent(text)),
  ];
  const property = fc.property(fc.string({ minLength: 10 }), fc.constantFrom(...escapes), (middle, write) => {
    const secret = `k${middle}z`;
    expect(JSON.parse(createJsonRedactor([['x-api-key', secret]])(`[${write(secret)},1]`))).toEqual(['***', 1]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.for([
  ['Authorization', 'plain words of a phrase', true],
  ['X-Api-Key', 'correct-horse-battery', true],
  ['X-Service-Key', 'correct-horse-battery', true],
  ['DB_PASSWORD_PROD', 'correct-horse-battery', true],
  ['GITHUB_TOKEN_READONLY', 'ghp_4eC39HqLyjWDarjtT1zdp7dc', true],
  ['Ocp-Apim-Subscription-Key', '3f2504e0-4f89-41d3-9a0c-0305e82c3301', true],
  ['X-Auth-Type', 'service_account', false],
  ['AUTH_METHOD', 'client_secret_basic', false],
  ['JIRA_PROJECT_KEY', 'PLATFORM_TEAM', false],
  ['TOKEN_URL', 'https://login.example.com/oauth2/token', false],
  ['keyspace', 'production_main', false],
  ['X-Author', 'documentation team', false],
])('%s: %s is redacted: %s', ([name, value, isMasked]) => {
  expect(createJsonRedactor([[name, value]])(JSON.stringify([value]))).toBe(JSON.stringify([isMasked ? '***' : value]));
});
