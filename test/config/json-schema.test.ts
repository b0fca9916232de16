import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configJsonSchema } from '../../src/hosts/node/config/json-schema.ts';
import { parseConfig } from '../support/config.ts';
import { projectRoot } from '../support/needs.ts';

const isValid = new Ajv({ strict: false, validateFormats: false }).compile(configJsonSchema());

const examples = ['config', 'alerts'].flatMap((page) =>
  [...readFileSync(join(projectRoot, `docs/${page}.md`), 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(
    ([, text]) => text,
  ),
);

test.each([
  ...examples,
  'monitors:\nchannels:',
  'x-base: 1\nmonitors: [{ url: "${URL}", paused: "${OFF}", headers: { X-Version: 2 } }]',
])('the schema and the loader both accept example %#', (text) => {
  const names = [...text.matchAll(/\$\{(\w+)/g)].map(([, name]) => name);
  const environment = { ...Object.fromEntries(names.map((name) => [name, 'https://example.com'])), OFF: 'true' };
  expect(() => parseConfig(text, 'f.yaml', environment)).not.toThrow();
  expect(isValid(parse(text)), JSON.stringify(isValid.errors)).toBe(true);
});

test.each([
  'monitors: [{ name: a }]',
  'monitors: [{ url: "https://a.example", intervall: 5 }]',
  'monitors: [{ url: "https://a.example", drift_scope: most }]',
  'channels: [{ type: telegram, token: "1:a" }]',
  'plans: { free: { monitors: some } }',
])('both refuse %s', (text) => {
  expect(() => parseConfig(text, 'f.yaml', {})).toThrow('f.yaml:1');
  expect(isValid(parse(text))).toBe(false);
});
