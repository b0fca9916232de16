import { expect, test } from 'vitest';
import { createAuthority } from '../support/tls.ts';
import { headlines, startMonitor, startTarget } from './harness.ts';

test('a monitor follows an HTTPS server under a private authority through an expired certificate', async () => {
  const authority = await createAuthority();
  const server = { tls: await authority.issue() };
  const { check, read, events, target } = await startMonitor({ server, input: { tls: { ca: authority.cert } } });
  await check();
  expect(await read()).toMatchObject({ state: 'up', lastCheck: { tls: { issuer: 'Lookout Test CA' } } });

  await target.close();
  const expired = await startTarget({ port: target.port, tls: await authority.issue({ days: -1 }) });
  await check(3);
  expect((await read()).openIncidents).toMatchObject([
    { code: 'tls_error', message: expect.stringContaining('expired') },
  ]);

  await expired.close();
  await startTarget({ port: target.port, tls: await authority.issue() });
  await check(4);
  const incidents = headlines(await events()).filter((headline) => headline.startsWith('incident'));
  expect(incidents).toEqual(['incident.opened outage', 'incident.resolved outage']);
});

test('a monitor shows its client certificate, and never its key', async () => {
  const authority = await createAuthority();
  const server = { tls: { ...(await authority.issue()), ca: authority.cert, requestCert: true } };
  const tls = { ca: authority.cert, ...(await authority.issue({ hosts: ['monitor'] })) };
  const { check, read, call, path } = await startMonitor({ server, input: { tls } });
  const { config } = await read();
  expect(config.tls).toEqual({ ...tls, key: '***' });
  await call('PATCH', path, config);
  await check();
  expect((await read()).state).toBe('up');
  await call('PATCH', path, { tls: { ca: authority.cert } });
  await check(3);
  expect((await read()).state).toBe('down');
});
