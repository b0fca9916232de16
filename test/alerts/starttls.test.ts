import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { createMailer } from '../../src/hosts/node/network/mailer.ts';
import { PUBLIC_ADDRESS } from '../service/target.ts';
import { incidentEvent } from '../support/events.ts';
import { startReceiver } from '../support/receivers.ts';
import { createAuthority } from '../support/tls.ts';
import { setUp } from './harness.ts';

/** Sends an outage to a relay that looks public to the mailer, although the connection goes to loopback. */
async function sendThrough(relayOptions, ca) {
  const relay = await startReceiver('email', relayOptions);
  const mailer = createMailer({
    ca,
    resolve: async () => [PUBLIC_ADDRESS],
    dial: (_, port) => connect(port, '127.0.0.1'),
  });
  const { call, emit, run } = await setUp(undefined, { mailer });
  const url = relay.address.url.replace('127.0.0.1', 'mail.example.com');
  const { id } = (await call('POST', '/v1/channels', { type: 'email', ...relay.address, url })).body;
  await emit(incidentEvent('docs'));
  await run(3000);
  return { relay, delivery: (await call('GET', `/v1/channels/${id}/deliveries`)).body.items[0] };
}

test('an alert reaches a public relay over STARTTLS, and so does the password', async () => {
  const authority = await createAuthority();
  const { relay, delivery } = await sendThrough(await authority.issue({ hosts: ['mail.example.com'] }), authority.cert);
  expect(delivery.status).toBe('delivered');
  expect(relay.logins).toEqual([{ secure: true }]);
  expect(relay.messages).toMatchObject([{ secure: true, text: expect.stringContaining('docs is down') }]);
});

test.each([
  ['offers no STARTTLS', () => ({})],
  ['has the certificate of another name', (authority) => authority.issue({ hosts: ['other.example.com'] })],
  [
    'has a certificate of an unknown authority',
    async () => (await createAuthority('Other')).issue({ hosts: ['mail.example.com'] }),
  ],
])('a public relay that %s gets no password, and the alert waits', async (_, optionsOf) => {
  const authority = await createAuthority();
  const { relay, delivery } = await sendThrough(await optionsOf(authority), authority.cert);
  expect([relay.logins, relay.attempts]).toEqual([[], []]);
  expect(delivery).toMatchObject({
    status: 'pending',
    error: expect.stringContaining('TLS with the mail relay failed'),
  });
});
