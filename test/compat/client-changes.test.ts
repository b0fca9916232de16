import { expect, test } from 'vitest';
import { compareSnapshots } from '../../src/check/compare.ts';
import { connectionFactsOf } from '../../src/compat/connection-facts.ts';
import { tool } from '../support/mcp-server.ts';
import { handshake, stateless } from '../support/wild/kit.ts';
import { judge } from './support.ts';

const compare = (before, after) => compareSnapshots({ tools: before }, { tools: after });
const changeOf = (drift, client) => drift.clients.find(({ id }) => id === client);
const withPattern = (pattern) =>
  tool('run', {}, { outputSchema: { type: 'object', properties: { flow: { type: 'string', pattern } } } });
const many = (count) => Array.from({ length: count }, (_, index) => tool(`tool_${index}`));

test('an output pattern that a client cannot compile is drift, though it allows the same results', () => {
  const drift = compare([withPattern('^[a-z]+$')], [withPattern('^(?P<flow>[a-z]+)$')]);
  expect(drift.severity).toBe('risky');
  expect(changeOf(drift, 'typescript-sdk-1')).toMatchObject({
    before: 'works',
    after: 'fails',
    reasons: [{ rule: 'ts-output-compile', tools: ['run'] }],
  });
  expect(changeOf(drift, 'opencode')).toMatchObject({ before: 'works', after: 'fails' });
  expect(changeOf(drift, 'typescript-sdk-2')).toMatchObject({ before: 'works', after: 'partial' });
});

test('a fault that was there before is no change, until it takes a tool that worked', () => {
  const [broken, fine] = [tool('a', { n: { type: 'int' } }), tool('b', { n: { type: 'integer' } })];
  expect(compare([broken], [broken, fine]).clients).toEqual([]);
  expect(changeOf(compare([broken, fine], [broken, { ...broken, name: 'b' }]), 'vscode')).toMatchObject({
    before: 'partial',
    after: 'partial',
  });
});

test('a limit on the number of tools counts when it is crossed, in whatever order they come', () => {
  expect(compare(many(99), many(100)).clients).toEqual([]);
  expect(compare(many(100), many(101)).clients.map(({ id }) => id)).toEqual(['windsurf']);
  expect(compare(many(101), many(102).reverse()).clients).toEqual([]);
});

test('with the facts of two thorough checks, a dropped handshake and a new second page are drift', async () => {
  const read = async (start) => {
    const { observation, tools } = await judge(start);
    return { snapshot: { tools }, facts: JSON.parse(JSON.stringify(connectionFactsOf(observation))) };
  };
  const [old, same, modern, paged] = await Promise.all(
    [handshake(), handshake(), stateless(), handshake({ pageSize: 1 })].map(read),
  );
  const since = ({ snapshot, facts }) => compareSnapshots(old.snapshot, snapshot, { before: old.facts, after: facts });
  expect(same.facts).toEqual(old.facts);
  expect(since(same).changed).toBe(false);
  expect(since(modern).severity).toBe('risky');
  expect(changeOf(since(modern), 'codex')).toMatchObject({ before: 'works', after: 'fails' });
  expect(changeOf(since(modern), 'claude-code')).toBeUndefined();
  expect(changeOf(since(paged), 'gemini-cli')).toMatchObject({ after: 'partial', reasons: [{ tools: ['fetch'] }] });
});
