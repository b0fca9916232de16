import { expect, onTestFinished, test } from 'vitest';
import { mcpServer } from '../support/cli.ts';
import { buildWorker, startWorker } from '../support/worker.ts';

const ADMIN = 'an admin secret for tests';
/** A client id that is a metadata document must be https. */
const PUBLIC_URL = 'https://lookout.example.com';

test('the Worker authorizes a monitor with its metadata document, and follows a rotating token', async () => {
  const build = await buildWorker();
  onTestFinished(build.remove);
  const worker = await startWorker(build, {
    d1Persist: await build.migrate(),
    vars: { LOOKOUT_ADMIN_SECRET: ADMIN, LOOKOUT_PUBLIC_URL: PUBLIC_URL },
  });
  onTestFinished(worker.stop);

  // As in the 2025-03-26 revision, the server is its own authorization server.
  const sent = [];
  const server = await mcpServer({
    token: 'not yet issued',
    intercept({ path, body, send }) {
      if (path === '/token') {
        sent.push(Object.fromEntries(new URLSearchParams(body)));
        server.settings.token = `access-${sent.length}`;
        return send(200, { access_token: server.settings.token, refresh_token: `refresh-${sent.length}` });
      }
      if (!path.endsWith('oauth-authorization-server')) return path.startsWith('/.well-known/') && send(404);
      return send(200, {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        code_challenge_methods_supported: ['S256'],
        client_id_metadata_document_supported: true,
      });
    },
  });
  const url = worker.expose(server.url);
  const { origin } = new URL(url);
  const { key } = (await worker.request('POST', '/admin/tenants', { key: ADMIN, body: { name: 'a', plan: 'pro' } }))
    .body;
  const post = async (path, body = {}) => (await worker.request('POST', path, { key, body })).body;

  const path = `/v1/monitors/${(await post('/v1/monitors', { url, paused: true })).id}`;
  const state = new URL((await post(`${path}/sign-in`)).authorizationUrl).searchParams.get('state');
  await post(`${path}/sign-in/finish`, { callback_url: `${PUBLIC_URL}/oauth/callback?code=a&state=${state}` });
  for (let round = 0; round < 2; round++) {
    server.settings.token = 'expired';
    expect(await post(`${path}/check`)).toMatchObject({ status: 'up', toolCount: 2 });
  }
  expect(sent).toMatchObject([
    { code: 'a', client_id: `${PUBLIC_URL}/oauth/client-metadata.json`, resource: url },
    { refresh_token: 'refresh-1' },
    { refresh_token: 'refresh-2' },
  ]);
});
