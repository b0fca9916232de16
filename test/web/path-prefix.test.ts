import { expect, test } from 'vitest';
import { createInstallation } from '../support/serve.ts';

test.for([
  ['/lookout', 'passes it on'],
  ['/lookout', 'takes it off'],
  ['/status', 'takes it off'],
])('the pages work under %s, behind a proxy that %s', async ([prefix, manner]) => {
  const installation = createInstallation();
  const key = await installation.createKey();
  const { url } = await installation.serve(['--public-url', `https://example.com${prefix}/`]);
  function throughProxy(path, init = {}) {
    expect(path.startsWith(prefix), path).toBe(true);
    return fetch(url + (manner === 'takes it off' ? path.slice(prefix.length) : path), { redirect: 'manual', ...init });
  }

  const loginUrl = (await throughProxy(`${prefix}/keys`)).headers.get('location');
  expect(loginUrl).toBe(`${prefix}/sign-in?next=%2Fkeys`);
  const body = new URLSearchParams({ key, next: '/keys' });
  const { headers } = await throughProxy(`${prefix}/sign-in`, { method: 'POST', body });
  expect([headers.get('location'), headers.get('set-cookie')]).toEqual([
    `${prefix}/keys`,
    expect.stringContaining(`Path=${prefix};`),
  ]);

  const asOwner = { headers: { cookie: headers.get('set-cookie').split(';')[0] } };
  const html = await (await throughProxy(`${prefix}/keys`, asOwner)).text();
  expect(html).toContain(`action="${prefix}/keys"`);
  const form = await (await throughProxy(`${prefix}/monitors/new`, asOwner)).text();
  expect(form.match(new RegExp(`\\w+="(?!${prefix}[/"])/[^"]*"`, 'g'))).toBeNull();
  const links = Array.from(html.matchAll(/ (?:href|src)="([^#"]+)"/g), ([, link]) => link);
  expect(links.length).toBeGreaterThan(10);
  for (const link of links) expect((await throughProxy(link, asOwner)).status, link).toBe(200);
  const page = { method: 'POST', body: '{"slug":"main","monitors":[]}', headers: { authorization: `Bearer ${key}` } };
  expect((await throughProxy(`${prefix}/v1/status-pages`, page)).status).toBe(201);
  expect((await throughProxy(`${prefix}/status/main`)).status).toBe(200);
});
