import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../src/base/time.ts';
import { markOverdue } from '../../src/service/monitors/overdue.ts';
import { startLocation } from '../locations/harness.ts';
import { startOAuthMonitor } from '../oauth/harness.ts';
import { startSite } from '../support/site.ts';
import { createAuthority } from '../support/tls.ts';
import {
  failing,
  fieldsOf,
  notesOf,
  runChecks,
  startMonitored,
  startReceiver,
  startTarget,
  textOf,
} from './harness.ts';

test('an incident shows what each location saw, and what became of each delivery', async () => {
  const locations = await Promise.all(['east', 'west', 'south'].map((name) => startLocation(name)));
  const site = await startSite({ locations });
  const owner = await site.signIn();
  const [target, working, broken] = [
    await startTarget(),
    await startReceiver(),
    await startReceiver((call) => call.send(503)),
  ];
  for (const [name, { url }] of Object.entries({ working, broken }))
    await owner.call('POST', '/v1/channels', { type: 'webhook', name, url });
  const { id } = (await owner.call('POST', '/v1/monitors', { url: target.url, locations: ['east', 'west', 'south'] }))
    .body;
  await runChecks(site, 1);
  target.settings.intercept = failing;
  locations[2].intercept = (call) => call.send(500);
  await runChecks(site, 3);

  const link = new URL(JSON.parse(working.requests[0].body).data.incidentLink).pathname;
  expect(link).toContain(`/monitors/${id}/incidents/`);
  const text = textOf(await owner.get(link));
  for (const row of [/east Down [^.]*503/g, /west Down [^.]*503/g, /south No vote/g])
    expect(text.match(row)).toHaveLength(3);
  expect(text).toContain('to a majority of the locations that answered');
  expect(text).toMatch(/working Delivered/);
  expect(text).toMatch(/broken Retrying [^.]*503/);
  expect(textOf(await owner.get(`/monitors/${id}`))).toMatch(/broken takes every alert\. Its last attempt failed/);
});

test('an outage over an unknown authority says what to try, and ends when the form is given the authority', async () => {
  const authority = await createAuthority();
  const { site, path, press, read, text } = await startMonitored({ tls: await authority.issue() });
  await runChecks(site, 2);
  const incident = `${path}/incidents/${(await read()).openIncidents[0].id}`;
  expect(await text(incident)).toMatch(/tls_error .* What to try: Check that the certificate/);
  await press(`${path}/edit`, `${path}/edit`, { 'tls.ca': authority.cert.replace(/\r?\n/g, '\r\n') });
  await runChecks(site, 2);
  expect(await text()).toMatch(/docs Up .* TLS Private authority/);
  expect(await text(incident)).toMatch(/Outage: docs Recovered .* tls_error/);
});

test('overdue checks show on the overview, the monitor and the incident', async () => {
  const { site, path, read, text } = await startMonitored();
  for (let minute = 0; minute < 6; minute++) {
    await markOverdue(site.service, 2 * MINUTE_MS);
    site.clock.advance(MINUTE_MS);
  }
  expect(await text('/monitors')).toMatch(/Checks are overdue for 1 monitor\..* Overdue docs .* overloaded/);
  expect(await text()).toMatch(/docs Overdue .* Checks overdue for/);
  const incident = await text(`${path}/incidents/${(await read()).openIncidents[0].id}`);
  expect(incident).toMatch(/Checks overdue: docs Open .* not downtime/);
  expect(incident).not.toContain('0 checks');
});

test('moving an authorized monitor to another port asks before its tokens are revoked', async () => {
  const { owner, id, read, authorizeMonitor } = await startOAuthMonitor();
  await authorizeMonitor();
  const page = `/monitors/${id}/edit`;
  const { url } = await startTarget();
  const refused = await owner.post(page, { ...fieldsOf(await owner.get(page)), url });
  expect(notesOf(refused, 'drop_grant')).toContain('Tick this to agree');
  expect((await read()).grant).not.toBeNull();
  await owner.post(page, { ...fieldsOf(refused), drop_grant: 'on' });
  expect(await read()).toMatchObject({ grant: null, config: { url } });
});
