import { expect, test } from 'vitest';
import { createSecrets } from '../../src/hosts/node/storage/secrets.ts';

const secrets = createSecrets('one');

test('sealed text opens only whole, for its own row, under the same secret', () => {
  const sealed = secrets.seal('row', 'tökén 😀');
  expect(createSecrets('one').open('row', sealed)).toBe('tökén 😀');
  expect(secrets.seal('row', 'tökén 😀')).not.toBe(sealed);
  expect(() => secrets.open('other row', sealed)).toThrow();
  expect(() => secrets.open('row', sealed.slice(0, -4))).toThrow();
  expect(() => createSecrets('two').open('row', sealed)).toThrow();
});

test('a hash depends on the secret and the purpose', () => {
  const hashes = [
    secrets.hash('key', 'a'),
    createSecrets('one').hash('key', 'a'),
    secrets.hash('address', 'a'),
    createSecrets('two').hash('key', 'a'),
  ];
  expect(hashes.map((hash) => hash === hashes[0])).toEqual([true, true, false, false]);
});
