import { expect, test } from 'vitest';
import { channelType } from '../../src/alerts/channel-types.ts';
import { createMailer } from '../../src/hosts/node/network/mailer.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { parseRanges } from '../../src/net/address.ts';
import { serviceGuard } from '../../src/net/guard.ts';
import { incidentEvent } from '../support/events.ts';
import { SUPERGROUP, startReceiver, TOKEN } from '../support/receivers.ts';

const context = {
  network: createNodeNetwork(),
  mailer: createMailer(),
  guard: serviceGuard(parseRanges('127.0.0.1')),
  now: Date.now,
};

async function send(type, reply, link = 'http://localhost/monitors/mon_1') {
  const receiver = await startReceiver(type);
  receiver.reply = reply;
  const failure = await channelType(type).send(
    receiver.address,
    [{ id: 'evt_1', event: incidentEvent('docs'), link }],
    context,
  );
  return { failure, receiver };
}

const replyWith = (status, body) => () => ({ status, body: typeof body === 'string' ? body : JSON.stringify(body) });

// Each reply has the shape that its service documents.
test.each([
  ['slack', 400, 'invalid_payload', 'refused', '400: "invalid_payload"'],
  ['slack', 403, 'action_prohibited', 'refused', '403: "action_prohibited"'],
  ['slack', 404, 'channel_not_found', 'refused', '404: "channel_not_found"'],
  ['slack', 410, 'channel_is_archived', 'refused', '410: "channel_is_archived"'],
  ['slack', 500, 'rollup_error', 'retry', '500: "rollup_error"'],
  ['slack', 404, '<html>An intranet page</html>', 'refused', '404: it does not know this address'],
  ['discord', 404, { message: 'Unknown Webhook', code: 10015 }, 'refused', '404: "Unknown Webhook (code 10015)"'],
  [
    'discord',
    400,
    { message: 'Invalid Form Body', code: 50035, errors: { embeds: {} } },
    'refused',
    '400: "Invalid Form Body in embeds (code 50035)"',
  ],
  ['discord', 400, { embeds: ['0'] }, 'refused', '400: "Invalid embeds"'],
  [
    'teams',
    400,
    { error: { code: 'WorkflowTriggerIsNotEnabled', message: 'Off' } },
    'refused',
    '400: "WorkflowTriggerIsNotEnabled: Off"',
  ],
  [
    'teams',
    200,
    'Microsoft Teams endpoint returned HTTP error 429 with ContextId 1',
    'retry',
    '429: too many messages',
  ],
  [
    'telegram',
    400,
    { ok: false, error_code: 400, description: 'Bad Request: chat not found' },
    'refused',
    '400: "Bad Request: chat not found"',
  ],
  ['telegram', 401, { ok: false, error_code: 401, description: `Wrong 1:${TOKEN}` }, 'refused', '401: "Wrong ***"'],
  ['ntfy', 403, { code: 40301, http: 403, error: 'forbidden' }, 'refused', '403: "forbidden"'],
  [
    'ntfy',
    429,
    { code: 42908, http: 429, error: 'limit reached: too many messages' },
    'retry',
    '429: "limit reached: too many messages"',
  ],
  [
    'ntfy',
    400,
    { error: `a\n\u001b[31m${TOKEN} ${'x'.repeat(500)}` },
    'refused',
    `400: "a [31m*** ${'x'.repeat(189)}…"`,
  ],
  [
    'pagerduty',
    400,
    { status: 'invalid event', message: 'Event object is invalid', errors: [`Bad key ${TOKEN}`] },
    'refused',
    '400: "Event object is invalid: Bad key ***"',
  ],
  ['pagerduty', 400, 'Invalid routing key', 'refused', '400: "Invalid routing key"'],
  ['webhook', 403, { message: 'An intranet page' }, 'retry', '403: it refused the credentials'],
])('%s answers %i with %j', async (type, status, body, verdict, reason) => {
  const { failure } = await send(type, replyWith(status, body));
  expect(failure).toMatchObject({ verdict, reason: `The receiver answered HTTP ${reason}.` });
});

test("a mail relay's refusal is quoted without the password", async () => {
  const { failure } = await send('email', replyWith(400, `5.1.1 No such user, ${TOKEN}/@`));
  expect(failure).toEqual({
    verdict: 'refused',
    reason: 'The mail relay refused the message: "550 5.1.1 No such user, ***".',
  });
});

test('Telegram follows a group that became a supergroup', async () => {
  const moved = replyWith(400, {
    ok: false,
    error_code: 400,
    description: 'Bad Request: group chat was upgraded to a supergroup chat',
    parameters: { migrate_to_chat_id: SUPERGROUP },
  });
  const { failure, receiver } = await send('telegram', ({ body }) =>
    body.chat_id === SUPERGROUP ? undefined : moved(),
  );
  expect([failure, receiver.messages.map(({ body }) => body.chat_id)]).toEqual([null, [SUPERGROUP]]);
  expect((await send('telegram', moved)).receiver.attempts).toHaveLength(2);
});

test.each([
  ['http://lookout:8787/monitors/mon_1', false],
  ['http://[::1]:8787/monitors/mon_1', false],
  ['http://10.0.0.5:8787/monitors/mon_1', true],
  ['https://lookout.example.com/monitors/mon_1', true],
])('Discord takes an alert that links to %s', async (link, isLink) => {
  const { failure, receiver } = await send('discord', () => {}, link);
  const [{ body, text }] = receiver.messages;
  expect([failure, text.includes(link), body.embeds[0].url === link]).toEqual([null, true, isLink]);
});
