import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { parseConfigMonitors } from '../../src/hosts/node/config/load.ts';
import { escapeReferences } from '../../src/hosts/node/config/variables.ts';
import { parseConfig } from '../support/config.ts';

const ENV = { DOCS_TOKEN: 'tok-123', HOOK_SECRET: 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw' };
const SAMPLE = `defaults: { interval: 1m }
monitors:
  - { name: docs, url: "https://mcp.example.com/mcp", headers: { Authorization: "Bearer \${DOCS_TOKEN}" } }
channels:
  - { name: ops, type: webhook, url: "https://hooks.example.com/mcp", secret: "\${HOOK_SECRET}" }
`;

const parse = (text, env = ENV) => parseConfig(text, 'f.yaml', env);
const monitor = (lines, env) => parse(`monitors:\n  - url: https://a.example/mcp\n${lines}`, env).monitors[0];

describe('a valid file', () => {
  test('gets its variables, defaults and names filled in', () => {
    const { monitors, channels, secrets } = parse(SAMPLE);
    expect(monitors).toEqual([
      {
        name: 'docs',
        url: 'https://mcp.example.com/mcp',
        interval: '1m',
        headers: { Authorization: 'Bearer tok-123' },
      },
    ]);
    expect(channels).toEqual([
      { name: 'ops', type: 'webhook', url: 'https://hooks.example.com/mcp', secret: ENV.HOOK_SECRET },
    ]);
    expect(secrets).toEqual(Object.values(ENV));
    expect(monitor('').name).toBe('a.example');
  });

  test('keeps null where a call sends or expects it', () => {
    const calls = '    calls: [{ tool: search, arguments: { cursor: null }, expect: { json: { next: null } } }]';
    expect(monitor(calls).calls).toEqual([
      { tool: 'search', arguments: { cursor: null }, expect: { json: { next: null } } },
    ]);
  });

  test('merges labels with those of defaults, and reads their numbers as text', () => {
    const text = `defaults: { labels: { team: core, env: prod, site: a } }
monitors:
  - { url: "https://a.example/mcp", labels: { team: payments, tier: 01, site: null } }`;
    expect(parse(text).monitors[0].labels).toEqual({ team: 'payments', env: 'prod', tier: '01' });
  });

  test.each([
    ['a byte order mark', `\ufeff${SAMPLE}`],
    ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
    ['no-break spaces', SAMPLE.replaceAll(' ', '\u00a0')],
    ['a closing ---', `${SAMPLE}---\n# the end\n`],
    ['CR', SAMPLE.replaceAll('\n', '\r')],
    ['comments that hold references', `# \${UNSET}\n---\n${SAMPLE}\n\n`],
  ])('reads the same with %s', (_, text) => {
    expect(parse(text).monitors).toEqual(parse(SAMPLE).monitors);
  });

  test('an alias stands for the last anchor of its name, as it was written', () => {
    const entry = (name) => `{ name: ${name}, url: "https://a.example", headers: *h }`;
    const text = `x-a: &h { V: 1.10 }\nmonitors:\n  - ${entry('a')}\n  - ${entry('b').replace('*h', '&h { V: 007 }')}\n  - ${entry('c')}`;
    expect(parse(text).monitors.map(({ headers }) => headers.V)).toEqual(['1.10', '007', '007']);
  });

  test('merges default headers by name, and a blank key drops a default', () => {
    const { monitors } = parse(`
defaults: { interval: 5m, headers: { X-Team: a, Authorization: shared } }
monitors:
  - { name: one, url: "https://a.example", headers: { authorization: own } }
  - { name: two, url: "https://b.example", interval: null, headers: { Authorization: null } }
  - { name: three, url: "https://c.example", headers: null }`);
    expect(monitors.map(({ interval, headers }) => [interval, headers])).toEqual([
      ['5m', { 'X-Team': 'a', authorization: 'own' }],
      [undefined, { 'X-Team': 'a' }],
      ['5m', undefined],
    ]);
  });

  test('gives each scalar the type that its key needs', () => {
    const lines = '    name: 007\n    paused: ${OFF}\n    headers: { X-Version: 1.10, X-Debug: true }';
    expect(monitor(lines, { OFF: 'true' })).toMatchObject({
      name: '007',
      paused: true,
      headers: { 'X-Version': '1.10', 'X-Debug': 'true' },
    });
  });

  test('may share settings through anchors', () => {
    const text = 'x-base: &base { headers: { X-Id: 01 } }\nmonitors:\n  - { <<: *base, url: "https://a.example" }';
    expect(parse(text).monitors[0].headers).toEqual({ 'X-Id': '01' });
  });

  test('takes a variable as text, whatever it holds', () => {
    const value = '"}, url: ${OTHER} $& #';
    expect(monitor('    headers:\n      A: ${V}\n      B: ${W:-none}', { V: `${value}\n` }).headers).toEqual({
      A: value,
      B: 'none',
    });
  });

  test("may stand deep inside a call's expected schema", () => {
    const nested = (leaf) => [1, 2, 3, 4].reduce((inner) => ({ properties: { list: { items: inner } } }), leaf);
    const call = { tool: 'search', expect: { schema: nested({ const: '${KIND}' }) } };
    const { calls } = monitor(`    calls: [${JSON.stringify(call)}]`, { KIND: 'report' });
    expect(calls[0].expect.schema).toEqual(nested({ const: 'report' }));
  });

  test('reads escaped text back as itself', () => {
    const text = fc.string({ unit: fc.constantFrom('$', '{', '}', 'A', ':-') });
    fc.assert(
      fc.property(text, (value) => {
        expect(monitor(`    headers: { A: "${escapeReferences(value)}" }`).headers.A).toBe(value);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("can be read for its monitors without the channels' secrets", () => {
    expect(parseConfigMonitors(SAMPLE, 'f.yaml', { DOCS_TOKEN: 't' }).monitors).toHaveLength(1);
  });
});

describe('a mistake', () => {
  const first = 'monitors:\n  - url: https://a.example/mcp\n';
  test.each([
    [`${first}    intervall: 5m`, 'f.yaml:3: monitors[0].intervall: is not a known key'],
    [`${first}    interval: soon`, 'f.yaml:3: monitors[0].interval: "soon" is not a duration'],
    [`${first}    paused: yes`, 'f.yaml:3: monitors[0].paused: must be true or false'],
    [`${first}    drift_scope: most`, 'f.yaml:3: monitors[0].drift_scope: must be one of names, breaking'],
    [
      `${first}    headers:\n      A: \${NOPE}`,
      'f.yaml:4: monitors[0].headers.A: the environment variable NOPE is not',
    ],
    [`${first}    name: \${env:X}`, 'f.yaml:3: monitors[0].name: write a variable as ${NAME}'],
    [`${first}  - name: b`, 'f.yaml:3: monitors[1].url: is required'],
    [`${first}  - url: https://a.example/other`, 'f.yaml:3: monitors[1].name: two are named "a.example"'],
    [`${first}    url: https://b.example`, 'f.yaml:3: not valid YAML: Map keys must be unique'],
    [`${first}\tname: b`, 'f.yaml:3: not valid YAML: Tabs'],
    [`${first}    headers: { A: \${X} }`, 'quote "${VAR}"'],
    [`${first}defaults:\n  timeout: 10`, 'f.yaml:4: defaults.timeout: must be from 1000'],
    [`${first}monitor: []`, 'f.yaml:3: monitor: is not a known key'],
    ['monitors:\n  docs: { url: x }', 'f.yaml:1: monitors: must be a list'],
    ['channels:\n  - name: a\n    type: irc', 'f.yaml:3: channels[0].type: must be one of webhook, slack'],
    ['channels:\n  - type: slack\n    url: hooks', 'f.yaml:3: channels[0].url: must be an http or https URL'],
    ['monitors: &a [*a, *a]', 'is nested too deeply'],
    [`x-deep: ${'['.repeat(101)}${']'.repeat(101)}`, 'is nested too deeply'],
    ['defaults: { interval:5m }', ':1: a key has no value'],
    ['defaults: { expected_tools: search, fetch }', ':1: a key has no value'],
    ['defaults: { headers: { Authorization:Bearer x } }', ':1: a key has no value'],
    ['# nothing yet\n', 'f.yaml is empty'],
    ['- a', 'f.yaml:1: must hold keys'],
  ])('in %j is located', (text, message) => {
    expect(() => parse(text)).toThrow(InputError);
    expect(() => parse(text)).toThrow(message);
  });

  test('is reported with all the others, and quotes no secret', () => {
    const text = `${first}    headers: { A: "hunter2\\n." }\nchannels:\n  - { type: slack, url: hunter2 }`;
    expect(() => parse(text)).toThrow(/^f.yaml:3: .*\nf.yaml:5: .*$/);
    for (const bad of [text, `${first}    name: "hunter2`, `${first}    name: !hunter2 x`]) {
      expect(() => parse(bad)).toThrow(/^(?!.*hunter2)/s);
    }
  });

  test('such as aliases that multiply is refused', () => {
    const levels = Array.from({ length: 12 }, (_, i) => `x-${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`);
    expect(() => parse(['x-0: &a0 [x]', ...levels, 'monitors: *a12'].join('\n'))).toThrow('alias');
  });
});
