import { expect, test } from 'vitest';
import { applyConfig } from '../../src/hosts/node/config/apply.ts';
import { statusPageSchema } from '../../src/service/status-pages/schemas.ts';
import { parseConfig } from '../support/config.ts';
import { onEveryDatabase } from '../support/databases.ts';
import { startService } from '../support/service.ts';

const PAGES = '/v1/status-pages';
// Nothing runs the checks of monitors with this URL.
const url = 'https://127.0.0.1/mcp';

async function withMonitors(signUp, names, settings) {
  const account = await signUp(settings);
  const ids = [];
  for (const name of names) ids.push((await account.call('POST', '/v1/monitors', { url, name })).body.id);
  return { ...account, ids };
}

const fieldsOf = ({ status, body }) => [status, body.error?.fields];

onEveryDatabase('status pages', ({ open }) => {
  test('are made, listed, changed and deleted', async () => {
    const { signUp } = await startService({ db: await open() });
    const { call, ids } = await withMonitors(signUp, ['a', 'b']);
    const created = await call('POST', PAGES, { slug: 'Main', monitors: ['b', ids[0], 'a'] });
    expect(created.status).toBe(201);
    expect(statusPageSchema.parse(created.body)).toMatchObject({
      slug: 'main',
      title: 'main',
      url: 'http://localhost/status/main',
      monitors: ['b', 'a'],
      monitorIds: [ids[1], ids[0]],
    });
    const path = `${PAGES}/${created.body.id}`;
    expect((await call('PATCH', path, {})).body).toEqual(created.body);
    const changes = { title: 'Ours', description: 'Text', monitors: ['a'] };
    expect((await call('PATCH', path, changes)).body).toMatchObject({ slug: 'main', ...changes });
    const reset = await call('PATCH', path, { slug: 'z', title: null, description: null });
    expect(reset.body).toMatchObject({ slug: 'z', title: 'z', description: '', monitors: ['a'] });

    await call('POST', PAGES, { slug: 'first', monitors: [] });
    const first = (await call('GET', `${PAGES}?limit=1`)).body;
    expect(first.items).toMatchObject([{ slug: 'first' }]);
    expect((await call('GET', `${PAGES}?cursor=${first.nextCursor}`)).body).toEqual({
      items: [reset.body],
      nextCursor: null,
    });
    expect((await call('DELETE', path)).status).toBe(204);
    expect((await call('GET', path)).status).toBe(404);
  });

  test('have a slug each across tenants, and show only their own monitors', async () => {
    const { signUp } = await startService({ db: await open() });
    const [one, two] = [await withMonitors(signUp, ['a']), await signUp()];
    const made = await Promise.all([one, two].map(({ call }) => call('POST', PAGES, { slug: 'main', monitors: [] })));
    expect(made.map(({ status }) => status).sort()).toEqual([201, 400]);
    const { id } = (await two.call('POST', PAGES, { slug: 'other', monitors: [] })).body;
    expect(fieldsOf(await two.call('PATCH', `${PAGES}/${id}`, { slug: 'MAIN' }))).toEqual([
      400,
      { slug: expect.any(String) },
    ]);
    for (const reference of ['a', one.ids[0]]) {
      const refused = await two.call('PATCH', `${PAGES}/${id}`, { monitors: [reference] });
      expect(fieldsOf(refused)).toEqual([400, { 'monitors.0': `no monitor is named ${reference}` }]);
    }
  });

  test('follow a monitor, and never its name', async () => {
    const { signUp, db } = await startService({ db: await open() });
    const { call, ids } = await withMonitors(signUp, ['a', 'b']);
    const path = `${PAGES}/${(await call('POST', PAGES, { slug: 'main', monitors: ['a', 'b'] })).body.id}`;
    await call('PATCH', `/v1/monitors/${ids[0]}`, { name: 'c' });
    await call('DELETE', `/v1/monitors/${ids[1]}`);
    for (const name of ['a', 'b', 'c']) await call('POST', '/v1/monitors', { url, name });
    // An earlier version let two monitors have one name.
    await db.write(db.query.updateTable('monitors').set({ name: 'c' }).where('name', '=', 'c (2)'));
    expect((await call('GET', path)).body).toMatchObject({ monitors: ['c'], monitorIds: [ids[0]] });

    expect((await call('PATCH', path, { monitors: ['c'] })).body.monitorIds).toEqual([ids[0]]);
    const ambiguous = await call('POST', PAGES, { slug: 'other', monitors: ['c'] });
    expect(fieldsOf(ambiguous)).toEqual([400, { 'monitors.0': '2 monitors are named c; give the id of one' }]);
  });

  test('stop at ten outside unlimited', async () => {
    const { signUp } = await startService({ db: await open() });
    const { call } = await signUp({ plan: 'free' });
    for (let n = 0; n < 10; n++) expect((await call('POST', PAGES, { slug: `p${n}`, monitors: [] })).status).toBe(201);
    expect((await call('POST', PAGES, { slug: 'more', monitors: [] })).body.error.code).toBe('plan_limit');
  });

  test('from the config file are matched by slug, and a bad file changes nothing', async () => {
    const { service, signUp } = await startService({ db: await open() });
    const { call } = await withMonitors(signUp, ['docs', 'extra'], { name: 'default' });
    await (await signUp()).call('POST', PAGES, { slug: 'theirs', monitors: [] });
    await call('POST', PAGES, { slug: 'own', monitors: [] });
    const apply = async (names, ...pages) => {
      const monitors = JSON.stringify(names.map((name) => ({ name, url })));
      const text = `monitors: ${monitors}\nstatus_pages:\n${pages.map((page) => `  - ${page}\n`).join('')}`;
      return applyConfig(service, parseConfig(text, 'f.yaml', {}));
    };
    const list = async () => (await call('GET', PAGES)).body.items;

    await apply(['docs'], '{ slug: main, title: 2027, monitors: [docs, extra] }');
    const [main] = await list();
    expect(main).toMatchObject({ slug: 'main', title: '2027', monitors: ['docs', 'extra'], managed: true });
    expect((await call('GET', `/v1/monitors/${main.monitorIds[0]}`)).body.managed).toBe(true);
    expect((await call('DELETE', `${PAGES}/${main.id}`)).status).toBe(409);

    await apply(['new'], '{ slug: main, monitors: [new] }');
    const before = await list();
    expect(before).toMatchObject([{ id: main.id, title: 'main', monitors: ['new'] }, { slug: 'own' }]);
    for (const [pages, message] of [
      [['{ slug: main, monitors: [new] }'], 'f.yaml:3: status_pages[0].monitors[0]: no monitor is named new'],
      [['{ slug: theirs, monitors: [] }'], 'f.yaml:3: status_pages[0].slug: another status page'],
      [['{ slug: x, monitors: [] }', '{ slug: X, monitors: [] }'], 'f.yaml:4: status_pages[1].slug: two are named'],
    ]) {
      await expect(apply([], ...pages)).rejects.toThrow(message);
      expect(await list()).toEqual(before);
    }

    await apply([]);
    expect(await list()).toMatchObject([{ slug: 'own' }]);
  });
});

test.each(['', 'a/b', '..', 'a b', '-a', 'é', 'a'.repeat(65)])('the slug %j is refused', async (slug) => {
  const { call } = await (await startService()).signUp();
  expect(fieldsOf(await call('POST', PAGES, { slug, monitors: [] }))).toEqual([400, { slug: expect.any(String) }]);
});
