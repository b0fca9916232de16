import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { onTestFinished } from 'vitest';

export const TOKEN = 'T0KEN-of-the-channel';
export const SUPERGROUP = -1001234567890;
export const WEBHOOK_SECRET = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';

const within = (text, most) => assert(text.length >= 1 && text.length <= most, `${text.length} of ${most} characters`);
const withinBytes = (text, most) => assert(Buffer.byteLength(text) <= most, `more than ${most} bytes`);
const json = (status, body, headers) => ({ status, body: JSON.stringify(body), headers });
const retryAfter = (seconds) => ({ status: 429, headers: { 'retry-after': String(seconds) } });

function slackText({ type, text, verbatim }) {
  within(text, 3000);
  assert(type === 'plain_text' || verbatim, 'Slack would link and mention by itself');
  return text;
}

/**
 * Each service as its documentation describes it. `read` throws for what the service would refuse, and gives the text
 * that a person would see.
 */
const SERVICES = {
  webhook: {
    address: (origin) => ({ url: `${origin}/hooks/${TOKEN}`, secret: WEBHOOK_SECRET }),
    ok: { status: 204 },
    throttle: retryAfter,
    read({ raw, headers, body }, { secret = WEBHOOK_SECRET }) {
      withinBytes(raw, 20_000);
      assert.deepEqual(Object.keys(body), ['type', 'timestamp', 'data']);
      const sentAt = new Date(headers['webhook-timestamp'] * 1000);
      if (secret)
        assert.equal(headers['webhook-signature'], new Webhook(secret).sign(headers['webhook-id'], sentAt, raw));
      return raw;
    },
  },
  slack: {
    address: (origin) => ({ url: `${origin}/services/${TOKEN}` }),
    ok: { status: 200, body: 'ok' },
    throttle: retryAfter,
    read({ body }) {
      assert(body.blocks.length <= 50 && body.unfurl_links === false);
      const texts = [body.text, ...body.blocks.flatMap((block) => block.elements ?? block.text).map(slackText)];
      const text = texts.join('\n').replace(/<(http:\/\/localhost[^|]*)\|Open in mcp-lookout>/, '$1');
      assert.doesNotMatch(text, /[<>]/, 'markup that is not ours');
      return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
    },
  },
  discord: {
    address: (origin) => ({ url: `${origin}/api/webhooks/1/${TOKEN}?thread_id=7` }),
    ok: json(200, { id: '1' }),
    throttle: (seconds) => json(429, { retry_after: seconds, global: false }),
    read({ body, url }) {
      assert.match(url, /\?thread_id=7&wait=true$/);
      assert.deepEqual(body.allowed_mentions, { parse: [] });
      within(body.content, 2000);
      const [{ title = '', description, url: link = '' }, ...others] = body.embeds;
      assert(!link || new URL(link).hostname.includes('.'), 'Discord refuses a link to a host without a dot');
      assert(others.length < 10 && title.length <= 256);
      within(description, 4096);
      assert.equal(description.split('```').length, 3, 'the code block ends early');
      return [body.content, description, link].join('\n');
    },
  },
  teams: {
    address: (origin) => ({ url: `${origin}/workflows/1?sig=${TOKEN}` }),
    ok: { status: 202 },
    throttle: retryAfter,
    read({ raw, body }) {
      withinBytes(raw, 28_000);
      const [{ contentType, content }] = body.attachments;
      assert.deepEqual(
        [body.type, contentType, content.type, content.version],
        ['message', 'application/vnd.microsoft.card.adaptive', 'AdaptiveCard', '1.2'],
      );
      assert(content.body.every((block) => block.type === 'TextBlock' && block.wrap));
      const text = [...content.body.map((block) => block.text), ...content.actions.map(({ url }) => url)].join('\n');
      assert.doesNotMatch(text, /<at>|<a |&#\d+;/, 'markup that is not ours');
      return text;
    },
  },
  telegram: {
    address: (origin) => ({ url: origin, token: `1:${TOKEN}`, chat_id: -1001 }),
    ok: json(200, { ok: true, result: {} }),
    throttle: (seconds) => json(429, { ok: false, error_code: 429, parameters: { retry_after: seconds } }),
    read({ body, url }) {
      assert.deepEqual([url, body.parse_mode], [`/bot1:${TOKEN}/sendMessage`, undefined]);
      assert([-1001, SUPERGROUP].includes(body.chat_id));
      within(body.text, 4096);
      assert(body.entities.every(({ offset, length }) => length > 0 && offset + length <= body.text.length));
      return body.text;
    },
  },
  ntfy: {
    address: (origin) => ({ url: origin, topic: 'ops', token: TOKEN }),
    ok: json(200, { id: '1', event: 'message' }),
    throttle: (seconds) => json(429, { code: 42901, http: 429, error: 'limit reached' }, retryAfter(seconds).headers),
    read({ body, url, headers }) {
      assert.deepEqual([url, body.topic, headers.authorization], ['/', 'ops', `Bearer ${TOKEN}`]);
      assert(body.priority >= 1 && body.priority <= 5 && !body.markdown);
      withinBytes(body.message, 4096);
      return [body.title, body.message, body.click].join('\n');
    },
  },
  pagerduty: {
    address: (origin) => ({ url: `${origin}/v2/enqueue`, routing_key: TOKEN }),
    ok: json(202, { status: 'success' }),
    throttle: retryAfter,
    read({ raw, body }) {
      withinBytes(raw, 512_000);
      assert.equal(body.routing_key, TOKEN);
      within(body.dedup_key, 255);
      if (body.event_action === 'resolve') return 'resolve';
      const { summary, source, severity, custom_details } = body.payload;
      assert(body.event_action === 'trigger' && source && ['critical', 'error', 'warning', 'info'].includes(severity));
      within(summary, 1024);
      return [summary, custom_details.details, ...body.links.map(({ href }) => href)].join('\n');
    },
  },
};

async function startHttpReceiver(type, host, options) {
  const service = SERVICES[type];
  const receiver = { messages: [], attempts: [], violations: [], throttle: service.throttle, reply: () => undefined };
  const server = createServer(async (request, response) => {
    const raw = await readText(request).catch(() => null);
    // Its sender was killed.
    if (raw === null) return;
    const message = { raw, url: request.url, headers: request.headers, body: JSON.parse(raw) };
    receiver.attempts.push(message);
    let reply = await receiver.reply(message);
    try {
      assert.deepEqual([request.method, request.headers['content-type']], ['POST', 'application/json']);
      assert.doesNotMatch(raw, /\\ud[89a-f]/, 'half a character');
      message.text = service.read(message, options);
    } catch (error) {
      receiver.violations.push(error.message);
      reply = { status: 400, body: 'invalid_payload' };
    }
    if (!reply) receiver.messages.push(message);
    const { status, headers, body } = reply ?? service.ok;
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, host), 'listening');
  const close = () => server.close().closeAllConnections();
  return Object.assign(receiver, { close, address: service.address(`http://${host}:${server.address().port}`) });
}

function unquote(text) {
  const bytes = text
    .replace(/=\r\n/g, '')
    .replace(/=([\dA-F]{2})/g, (_, hex) => String.fromCharCode(Number(`0x${hex}`)));
  return Buffer.from(bytes, 'latin1').toString();
}

function readMail(raw) {
  const [head, ...rest] = raw.split('\r\n\r\n');
  const fields = head.replace(/\r\n[ \t]+/g, ' ').split('\r\n');
  const headers = Object.fromEntries(fields.map((line) => line.split(/: (.*)/s)).map(([n, v]) => [n.toLowerCase(), v]));
  const decoders = { base64: (text) => Buffer.from(text, 'base64').toString(), 'quoted-printable': unquote };
  const body = (decoders[headers['content-transfer-encoding']] ?? String)(rest.join('\r\n\r\n'));
  const subject = headers.subject.replace(/=\?UTF-8\?([QB])\?(.*?)\?= ?/g, (_, kind, word) =>
    kind === 'B' ? decoders.base64(word) : unquote(word.replaceAll('_', ' ')),
  );
  return { raw, headers, text: `${subject}\n${body}` };
}

/** A real SMTP server. A reply's HTTP status stands for a temporary (5xx) or a permanent (4xx) refusal. */
async function startMailReceiver(host, options) {
  const receiver = { messages: [], attempts: [], violations: [], logins: [], reply: () => undefined };
  const server = new SMTPServer({
    disabledCommands: options.cert ? [] : ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    ...options,
    onAuth({ username, password }, { secure }, done) {
      receiver.logins.push({ secure });
      return password === `${TOKEN}/@` ? done(null, { user: username }) : done(new Error('Wrong password'));
    },
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      const message = { ...readMail(await readText(stream)), recipients, sender: envelope.mailFrom.address, secure };
      receiver.attempts.push(message);
      if (!message.headers['content-type'].startsWith('text/plain')) receiver.violations.push('not plain text');
      if (recipients.length !== 1) receiver.violations.push('more than one recipient');
      const reply = await receiver.reply(message);
      if (!reply) receiver.messages.push(message);
      done(reply && Object.assign(new Error(reply.body), { responseCode: reply.status >= 500 ? 451 : 550 }));
    },
  }).on('error', () => {});
  await once(server.listen(0, host), 'listening');
  const url = `smtp://lookout:${TOKEN}%2F%40@${host}:${server.server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve));
  return Object.assign(receiver, { close, address: { url, to: 'ops@example.com', from: 'lookout@example.com' } });
}

/**
 * A local stand-in for a channel's service, until the test ends. `address` holds the channel's keys, `messages` what it
 * took, and `attempts` everything. Set `reply` to a function that gives `{ status, headers, body }` to refuse a message.
 */
export async function startReceiver(type, { host = '127.0.0.1', ...options } = {}) {
  const receiver = await (type === 'email' ? startMailReceiver(host, options) : startHttpReceiver(type, host, options));
  onTestFinished(async () => {
    await receiver.close();
    assert.deepEqual(receiver.violations, []);
  });
  return receiver;
}
