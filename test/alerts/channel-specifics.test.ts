import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { truncateEvent } from '../../src/alerts/alert.ts';
import { channelType } from '../../src/alerts/channel-types.ts';
import { newWebhookSecret, signature } from '../../src/alerts/channels/webhook.ts';
import { defang } from '../../src/alerts/defang.ts';
import { guardedRelayUrl } from '../../src/alerts/mailer.ts';
import { compose } from '../../src/alerts/message.ts';
import { createMailer, relayOf, tlsPolicy } from '../../src/hosts/node/network/mailer.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { parseRanges } from '../../src/net/address.ts';
import { serviceGuard } from '../../src/net/guard.ts';
import { incidentEvent, narrowedEnum } from '../support/events.ts';
import { startReceiver, WEBHOOK_SECRET } from '../support/receivers.ts';
import { createAuthority } from '../support/tls.ts';

const guard = serviceGuard(parseRanges('127.0.0.1'));
const context = { network: createNodeNetwork(), guard, now: Date.now };
const alertOf = (event) => ({ id: 'evt_1', event, link: 'http://localhost/monitors/mon_1' });

describe('a webhook', () => {
  test("is signed as the specification's example is", async () => {
    expect(await signature(WEBHOOK_SECRET, 'msg_p5jXN8AQM9LWM0D4loKWxJek', 1614265330, '{"test": 2432232314}')).toBe(
      'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    );
  });

  test.each([
    ['a secret that we made', newWebhookSecret(), undefined],
    ['base64 without the prefix', WEBHOOK_SECRET.slice('whsec_'.length), undefined],
    ['a pass phrase', 'correct horse-battery', { format: 'raw' }],
  ])('passes the standardwebhooks library with %s', async (_, secret, format) => {
    const receiver = await startReceiver('webhook', { secret: null });
    const event = incidentEvent('döcs 😀');
    await channelType('webhook').send({ ...receiver.address, secret }, [alertOf(event)], context);
    const [{ raw, headers }] = receiver.messages;
    expect(new Webhook(secret, format).verify(raw, headers)).toMatchObject(event);
    expect(() => new Webhook(secret, format).verify(`${raw} `, headers)).toThrow('No matching signature');
  });

  test('stays under 20 KB with twenty failed calls', () => {
    const event = incidentEvent('a');
    event.data.calls = Array.from({ length: 20 }, (_, index) => ({
      name: `c${index}`,
      ok: false,
      message: '語'.repeat(500),
    }));
    const cut = truncateEvent(event);
    expect([cut.data.truncated, cut.data.calls.length, Buffer.byteLength(JSON.stringify(cut)) < 18_000]).toEqual([
      true,
      20,
      true,
    ]);
  });

  test('says when its drift was cut, and only then', () => {
    const event = (count) => incidentEvent('a', 'opened', { drift: { modified: Array(count).fill(narrowedEnum()) } });
    expect(truncateEvent(event(20))).toEqual(event(20));
    expect(truncateEvent(event(500)).data).toMatchObject({ truncated: true, drift: { severity: 'breaking' } });
  });
});

test('PagerDuty resolves the alert that it triggered, and a test leaves none open', async () => {
  const receiver = await startReceiver('pagerduty');
  const trial = { type: 'channel.test', timestamp: '2027-01-04T09:00:00Z', data: { channel: { id: 'c', name: 'pd' } } };
  for (const event of [...['opened', 'updated', 'resolved'].map((stage) => incidentEvent('docs', stage)), trial]) {
    await channelType('pagerduty').send(receiver.address, [alertOf(event)], context);
  }
  expect(receiver.messages.map(({ body }) => `${body.event_action} ${body.dedup_key}`)).toEqual([
    'trigger inc_docs_outage',
    'trigger inc_docs_outage',
    'resolve inc_docs_outage',
    'trigger evt_1',
    'resolve evt_1',
  ]);
});

test("ntfy posts to the root even when given the topic's URL", async () => {
  const { address, messages } = await startReceiver('ntfy');
  await channelType('ntfy').send({ ...address, url: `${address.url}/ops` }, [alertOf(incidentEvent('docs'))], context);
  expect(messages).toHaveLength(1);
});

describe('e-mail', () => {
  const mail = { to: 'ops@example.com', from: 'lookout@example.com', subject: 'Hello', text: 'Hello', id: 'evt_1.1' };
  const resolve = async () => ['127.0.0.1'];

  test('over smtps dials the address that the guard allowed and verifies the name', async () => {
    const authority = await createAuthority();
    const receiver = await startReceiver('email', {
      ...(await authority.issue({ hosts: ['mail.test'] })),
      secure: true,
    });
    const relay = (name) => ({
      url: new URL(receiver.address.url.replace('smtp', 'smtps').replace('127.0.0.1', name)),
      guard,
    });
    const mailer = createMailer({ resolve, ca: authority.cert });
    expect(await mailer.send(mail, relay('other.test'))).toMatchObject({ verdict: 'retry' });
    expect(await mailer.send(mail, relay('mail.test'))).toBeNull();
    expect(receiver.attempts).toMatchObject([{ secure: true, headers: { 'message-id': '<evt_1.1@mcp-lookout>' } }]);
  });

  test('takes STARTTLS from a private relay whose certificate is its own', async () => {
    const receiver = await startReceiver('email', await (await createAuthority()).issue());
    expect(await createMailer().send(mail, { url: new URL(receiver.address.url), guard })).toBeNull();
    expect(receiver.messages).toMatchObject([{ secure: true }]);
  });

  test('sends a password to a public address over verified TLS alone', () => {
    const policy = (url) => tlsPolicy(new URL(url), '8.8.8.8');
    expect(policy('smtp://a:b@mail.example.com')).toEqual({ secure: false, requireTLS: true, verify: true });
    expect(policy('smtp://a:b@mail.example.com:465')).toEqual({ secure: true, requireTLS: false, verify: true });
  });

  test('is refused when a public name leads to a private address', async () => {
    const receiver = await startReceiver('email');
    const url = new URL(receiver.address.url.replace('127.0.0.1', 'mail.example.com'));
    const failure = await createMailer({ resolve }).send(mail, { url, guard: serviceGuard() });
    expect(failure.reason).toContain('not public');
    expect(receiver.attempts).toEqual([]);
  });

  test('may use the ports of SMTP, and not those of other services', () => {
    const refusal = (port) => serviceGuard()(guardedRelayUrl(new URL(`smtp://mail.example.com:${port}`)), null);
    expect([25, 465, 587, 2525].map(refusal)).toEqual([null, null, null, null]);
    expect(refusal(6379)).toContain('port 6379');
  });

  test('says when the password is wrong', async () => {
    const url = new URL((await startReceiver('email')).address.url.replace('%2F', ''));
    expect((await createMailer().send(mail, { url, guard })).reason).toMatch(/password: "535 Wrong password"/);
  });

  test("needs a valid relay and sender in the operator's flags", () => {
    expect(() => relayOf({ smtpUrl: 'mail.example.com', mailFrom: 'a@example.com' })).toThrow('--smtp-url must be');
    expect(() => relayOf({ smtpUrl: 'smtp://mail.example.com' })).toThrow('--mail-from');
  });
});

describe('wording', () => {
  test("a small group gives each monitor's last state, in the order of events, and the witness", () => {
    const events = [
      incidentEvent('a'),
      incidentEvent('b'),
      incidentEvent('a', 'resolved'),
      incidentEvent('c', 'opened', { drift: { modified: [narrowedEnum()] } }),
    ];
    const { title, body, tone } = compose(events.map(alertOf), { maxSize: 3000 });
    expect([title, tone]).toEqual(['b is down; a is up again; c has drifted (breaking)', 'critical']);
    expect(body).toMatch(/^b is down.*a is up again.*c has drifted.*"mode":"deep"/s);
  });

  test.each(['paused', 'deleted', 'reconfigured'])(
    'an outage that ends as %s is not called a recovery',
    (resolution) => {
      const { title, body, link } = compose([alertOf(incidentEvent('docs', 'resolved', { resolution }))], {
        maxSize: 3000,
      });
      expect([title, link]).toEqual([
        `docs was ${resolution}`,
        `http://localhost/${resolution === 'deleted' ? '' : 'monitors/mon_1'}`,
      ]);
      expect(body).toContain('without a check that showed a recovery');
    },
  );

  test('defanged text is one bounded line with no link, mention or hidden character', () => {
    const pieces = fc.constantFrom(
      '@',
      'a',
      ':',
      '/',
      'https',
      ']',
      '(',
      'www',
      '.',
      '`',
      '\n',
      '\u200b',
      '😀',
      '\ud800',
    );
    fc.assert(
      fc.property(
        fc.array(pieces, { maxLength: 40, size: 'max' }),
        fc.integer({ min: 1, max: 60 }),
        (parts, maxLength) => {
          const text = defang(parts.join(''), maxLength);
          expect(text.length).toBeLessThanOrEqual(maxLength);
          expect(text).not.toMatch(/[@`\p{C}]|:\/\/|\]\(|\bwww\./u);
        },
      ),
      { seed: 5, numRuns: 1000 },
    );
  });

  test('ordinary names and values are left alone', () => {
    const text = 'files.read_v2: {"path":"a/b.txt","limit":1.5} <= 10';
    expect(defang(text, 100)).toBe(text);
  });
});
