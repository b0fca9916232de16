import { describe, expect, test } from 'vitest';
import { truncateEvent } from '../../src/alerts/alert.ts';
import { CHANNEL_TYPE_NAMES, channelInputSchema, channelType } from '../../src/alerts/channel-types.ts';
import { createMailer } from '../../src/hosts/node/network/mailer.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { parseRanges } from '../../src/net/address.ts';
import { serviceGuard } from '../../src/net/guard.ts';
import { incidentEvent, NO_DRIFT, narrowedEnum } from '../support/events.ts';
import { OWN_HOST } from '../support/own-host.ts';
import { startReceiver, TOKEN } from '../support/receivers.ts';

const resolve = () => Promise.reject(new Error('Tests resolve no name.'));
const TOOLS = {
  network: createNodeNetwork({ resolve }),
  mailer: createMailer({ resolve }),
  guard: serviceGuard(parseRanges(OWN_HOST)),
  now: Date.now,
};

const HOSTILE = [
  '<!channel> <@U123> @everyone <at>Ann</at> &#64;here',
  '[docs](https://evil.example/a) <https://evil.example|docs> <a href="x">',
  '``` www.evil.example evil.example/login',
  'x\r\nBcc: victim@evil.example\n\u202e\u001b[31m',
];

const watch = { id: 'wch_1', name: 'com.example/shop', host: 'shop.example.com' };
const oauth = { method: 'oauth', issuer: 'https://id.example.com/t', registration: ['dcr'], pkce: true, scopes: ['a'] };
const certificate = { issuer: 'R11', expiresAt: '2027-01-11T09:00:00.000Z', daysLeft: 7 };
const OTHER_EVENTS = [
  ['certificate.expiring', { monitor: watch, certificate }, '2027-01-11'],
  ['tools.changed', { watch, drift: { ...NO_DRIFT, removed: ['order'] }, toolsHash: 'f' }, 'order'],
  ['auth.changed', { watch, from: null, to: oauth }, 'id.example.com'],
  ['status.changed', { watch, from: 'up', to: 'down', code: 'dns_error' }, 'dns_error'],
  ['watch.stopped', { watch, reason: 'delisted' }, 'shop.example.com'],
  ['channel.test', { channel: { id: 'chn_1', name: 'night shift' } }, 'night shift'],
];

describe.each(CHANNEL_TYPE_NAMES)('%s', (type) => {
  const channel = channelType(type);

  async function setUp() {
    const receiver = await startReceiver(type, { host: OWN_HOST });
    const address = channelInputSchema.parse({ type, ...receiver.address });
    function send(events, context = {}) {
      const alerts = [events].flat().map((event, index) => ({
        id: `evt_${index}`,
        event: truncateEvent(event),
        link: `http://localhost/monitors/mon_${index}`,
      }));
      return channel.send(address, alerts, { ...TOOLS, ...context });
    }
    async function textOf(events) {
      const before = receiver.messages.length;
      expect(await send(events)).toBeNull();
      return receiver.messages[before].text;
    }
    return { receiver, send, textOf };
  }

  test('says what broke and since when, with a link', async () => {
    const text = await (await setUp()).textOf(incidentEvent('docs'));
    for (const part of [
      'docs',
      'down',
      'No answer within 15 s.',
      'timeout',
      'mcp.example.com',
      '2027-01-04',
      '09:00:00',
    ]) {
      expect(text).toContain(part);
    }
    expect(text).toContain('http://localhost/monitors/mon_0');
  });

  test('gives the change and its witness for drift', async () => {
    const drift = { removed: ['search_v1'], modified: [narrowedEnum()] };
    const text = await (await setUp()).textOf(incidentEvent('docs', 'opened', { drift }));
    for (const part of ['search_v1', 'mode no longer accepts', '{"query":"a","mode":"deep"}'])
      expect(text).toContain(part);
  });

  test('reports the end of an incident', async () => {
    const text = await (await setUp()).textOf(incidentEvent('docs', 'resolved'));
    expect(text).toMatch({ webhook: /incident.resolved/, pagerduty: /^resolve$/ }[type] ?? /docs is up again.*12 min/s);
  });

  test('carries every other kind of event', async () => {
    const { textOf } = await setUp();
    for (const [kind, data, expected] of OTHER_EVENTS) {
      expect(await textOf({ type: kind, timestamp: '2027-01-04T09:00:00.000Z', data })).toContain(expected);
    }
  });

  test.each(['x', '&', '😀', '"\u0007'])('keeps a huge drift of %j within the limits, worst first', async (unit) => {
    const long = (index) => `${index}${unit.repeat(2000)}`;
    const mild = (_, index) => ({
      ...narrowedEnum(long(index), { severity: 'risky', message: long(0) }),
      severity: 'risky',
    });
    const drift = {
      added: Array.from({ length: 300 }, (_, index) => long(index)),
      modified: [...Array.from({ length: 300 }, mild), narrowedEnum('the_worst')],
    };
    const event = incidentEvent(unit.repeat(100), 'opened', { drift });
    expect(await (await setUp()).textOf(event)).toContain('the_worst');
  });

  if (type !== 'webhook')
    test('lets remote text mention nobody and link nowhere', async () => {
      const { textOf } = await setUp();
      for (const remote of HOSTILE) {
        const drift = { removed: [remote], modified: [narrowedEnum(remote, { message: remote, witness: { remote } })] };
        const text = await textOf(incidentEvent(remote, 'opened', { drift, message: remote }));
        const foreign = text.replace('http://localhost/monitors/mon_0', '');
        expect(foreign).not.toMatch(/@|:\/\/|\]\(|www\.|evil\.example\/|^Bcc|\u202e/m);
        expect(foreign).not.toContain('\u001b');
      }
    });

  if (channel.groups)
    test('names the monitors that fail together in one message', async () => {
      const { textOf, receiver } = await setUp();
      const failing = (count) => Array.from({ length: count }, (_, index) => incidentEvent(`server-${index}`));
      for (const count of [3, 60]) {
        const text = await textOf(failing(count));
        expect(text).toContain(`${count} servers are down`);
        for (let index = 0; index < count; index++) expect(text).toContain(`server-${index} is down`);
      }
      expect(await textOf(failing(1000))).toMatch(/1000 servers are down.*(and \d+ more|server-999)/s);
      expect(receiver.attempts).toHaveLength(3);
    });

  test('tells a temporary failure from a permanent one, and repeats no secret or undocumented reply', async () => {
    const { send, receiver } = await setUp();
    const verdicts = [];
    for (const status of [500, 503, 400, 404, 410]) {
      receiver.reply = () => ({ status, body: 'internal details' });
      const { verdict, reason } = await send(incidentEvent('docs'));
      expect(reason).not.toContain(TOKEN);
      // An SMTP reply is the error that SMTP documents.
      if (type !== 'email') expect(reason).not.toContain('internal details');
      verdicts.push(verdict);
    }
    const final = type === 'webhook' ? ['retry', 'retry', 'gone'] : ['refused', 'refused', 'refused'];
    expect(verdicts).toEqual(['retry', 'retry', ...final]);
  });

  if (type !== 'email')
    test('learns how long to wait when throttled', async () => {
      const { send, receiver } = await setUp();
      receiver.reply = () => receiver.throttle(type === 'discord' ? 6.5 : 7);
      const retryAfterMs = type === 'discord' ? 6500 : 7000;
      expect(await send(incidentEvent('docs'))).toMatchObject({ verdict: 'retry', retryAfterMs });
    });

  if (type !== 'email')
    test('follows no redirect, and takes a success with any body', async () => {
      const { send, receiver } = await setUp();
      receiver.reply = () => ({ status: 307, headers: { location: '/elsewhere' } });
      expect(await send(incidentEvent('docs'))).toMatchObject({ verdict: 'retry' });
      expect(receiver.attempts).toHaveLength(1);
      receiver.reply = () => ({ status: 200, body: 'x'.repeat(2 ** 21) });
      expect(await send(incidentEvent('docs'))).toBeNull();
    });

  test('will retry a receiver that is not there', async () => {
    const { send, receiver } = await setUp();
    await receiver.close();
    expect(await send(incidentEvent('docs'))).toMatchObject({ verdict: 'retry' });
  });

  test('goes through the address guard', async () => {
    const { send, receiver } = await setUp();
    expect((await send(incidentEvent('docs'), { guard: serviceGuard() })).reason).toMatch(/not public \(loopback\)/);
    expect(receiver.attempts).toEqual([]);
  });
});
