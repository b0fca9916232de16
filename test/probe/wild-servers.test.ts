import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { checkResultSchema } from '../../src/probe/result.ts';
import { needCorpus } from '../support/needs.ts';
import { WILD_SERVERS } from '../support/wild-servers.ts';
import { probeServer } from './support.ts';

const HARMLESS_METHODS = [
  'server/discover',
  'initialize',
  'notifications/initialized',
  'notifications/cancelled',
  'tools/list',
  'prompts/list',
  'resources/list',
  'resources/templates/list',
  undefined,
];

for (const wild of WILD_SERVERS) {
  test.concurrent(`${wild.id} is ${wild.status}`, async ({ expect, onTestFinished }) => {
    const server = await wild.start();
    onTestFinished(() => server.close());
    const { result } = await probeServer(server, { timeoutMs: wild.waits ? 6000 : 30_000, ...wild.target });

    expect({
      status: result.status,
      code: result.error?.code,
      findings: result.findings.map(({ id }) => id).sort(),
    }).toEqual({
      status: wild.status,
      code: wild.code,
      findings: wild.findings.toSorted(),
    });
    expect(result).toMatchObject(wild.expect ?? {});
    expect(checkResultSchema.parse(result)).toEqual(result);
    if (wild.requests) expect(server.requests).toHaveLength(wild.requests);
    if (wild.sparesBystander) expect(server.bystander.connections()).toBe(0);
    if (server.sessions && !wild.keepsSessions) expect(server.sessions.size).toBe(0);
    for (const { rpc } of server.requests ?? []) expect(HARMLESS_METHODS).toContain(rpc?.method);
  });
}

test('every reported behaviour that one check can see has a case', (context) => {
  const facts = readFileSync(join(needCorpus(context), '../facts/wild-servers.md'), 'utf8');
  const reported = [...facts.matchAll(/^\| ([a-z]+(?:-[a-z\d]+)+) \|/gm)].map((match) => match[1]);
  const missing = reported.filter((id) => !WILD_SERVERS.some((wild) => wild.id === id));
  // The first is refused before any request (endpoint.test.ts); the others take several checks to show.
  context
    .expect(missing)
    .toEqual([
      'net-url-template',
      'sess-probe-leak',
      'list-partial',
      'drift-order',
      'drift-required-order',
      'drift-dynamic-text',
      'drift-per-grant',
    ]);
});
