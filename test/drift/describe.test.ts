import { expect, test } from 'vitest';
import {
  driftChanges,
  driftItems,
  driftOutline,
  itemNote,
  summaryByAction,
  summaryByName,
  summaryBySeverity,
  witnessesOf,
} from '../../src/drift/describe.ts';
import { truncateDrift } from '../../src/drift/truncate.ts';
import { diffTools } from './diff.ts';

const search = (modes, description) => ({
  name: 'search',
  description,
  inputSchema: { type: 'object', properties: { mode: { enum: modes } } },
});
const drift = diffTools(
  [{ name: 'fetch', description: 'Gets a page.' }, { name: 'ping' }, search(['fast', 'deep'], 'Finds.')],
  [
    { name: 'get', description: 'Gets a page.' },
    { name: 'wipe', annotations: { destructiveHint: true } },
    search(['fast'], 'Looks.'),
  ],
);

test('items come most severe first, with a note on removals and renames', () => {
  expect(driftItems(drift).map((item) => [item.name, item.action, item.severity, itemNote(item)])).toEqual([
    ['fetch', 'removed', 'breaking', 'Perhaps renamed to get.'],
    ['ping', 'removed', 'breaking', 'Every call to it now fails.'],
    ['search', 'changed', 'breaking', undefined],
    ['wipe', 'added', 'risky', undefined],
    ['get', 'added', 'compatible', 'Perhaps the new name of fetch.'],
  ]);
});

test('changes include removals and additions', () => {
  expect(driftChanges(drift).map(({ label, name, message }) => `${label} ${name}: ${message}`)).toEqual([
    'breaking fetch: the tool was removed (perhaps renamed to get)',
    'breaking ping: the tool was removed',
    'breaking search: mode no longer accepts "deep"',
    'risky wipe: the new tool declares itself destructive',
    'text change search: description changed',
    'compatible get: the tool was added',
    'compatible wipe: the tool was added',
  ]);
});

test('an outline lists removals, renames and additions by name alone', () => {
  const { lists, changes } = driftOutline(drift);
  expect(lists).toEqual([
    { label: 'Removed (breaking)', names: ['fetch', 'ping'] },
    { label: 'Perhaps renamed', names: ['fetch → get'] },
    { label: 'Added', names: ['get', 'wipe'] },
  ]);
  expect(changes.map(({ rule }) => rule)).toEqual(['input-enum-narrowed', 'new-tool-destructive', 'wording-changed']);
});

test('a drift is summarized by name, by action and by severity', () => {
  expect(summaryByName(drift)).toBe('removed fetch, ping; changed search; added wipe, get');
  expect(summaryByAction(drift, String)).toBe('2 tools removed, 1 changed, 2 added');
  expect(summaryBySeverity(drift)).toBe('3 breaking, 1 risky, 1 text change, 2 compatible');
  const none = diffTools([], []);
  expect([summaryByAction(none, String), summaryBySeverity(none)]).toEqual(['No change', 'no changes']);
});

test('a witness of null is still a witness', () => {
  expect(witnessesOf({ outputWitness: null })).toMatchObject([{ label: 'may now be returned', value: null }]);
});

test('a flagged tool is reported even when truncation cut its name from the added ones', () => {
  const tools = [...'abcde'].map((name) => ({ name, annotations: { destructiveHint: name === 'e' } }));
  const whole = diffTools([], tools);
  const truncated = truncateDrift(whole, 1);
  expect(summaryByName(whole)).toBe('added e, a, b and 2 more');
  expect(truncated.added).not.toContain('e');
  expect(driftOutline(truncated).changes).toMatchObject([{ name: 'e', rule: 'new-tool-destructive' }]);
});
