import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { SqliteDriver } from '../../src/hosts/node/storage/sqlite.ts';
import { Database } from '../../src/store/database.ts';
import { migrate } from '../../src/store/migrations.ts';
import { readSetting, writeSetting } from '../../src/store/settings.ts';

async function openFile() {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-sqlite-'));
  const path = join(dir, 'test.db');
  const db = new Database(new SqliteDriver(path));
  onTestFinished(() => db.close().then(() => rmSync(dir, { recursive: true })));
  await migrate(db);
  return { db, path };
}

test("a write waits for another process's lock without stopping reads", async () => {
  const { db, path } = await openFile();
  const other = new Libsql(path);
  other.exec('begin immediate');
  const write = writeSetting(db, 'a', 'waited');
  await sleep(50);
  expect(await readSetting(db, 'a')).toBeNull();
  other.exec('commit');
  await write;
  expect(await readSetting(db, 'a')).toBe('waited');
});

test('a full disk fails the writes that it must, acknowledges none that it lost, and passes', async () => {
  const { db } = await openFile();
  const limitPages = (count) => db.all({ sql: `pragma max_page_count = ${count}`, parameters: [] });
  await limitPages(1);
  const names = ['small', 'large', 'later'];
  const results = await Promise.allSettled(
    names.map((name) => writeSetting(db, name, name === 'large' ? 'x'.repeat(1e6) : name)),
  );
  expect(results[1].reason.message).toContain('full');
  for (const [index, name] of names.entries())
    expect((await readSetting(db, name)) !== null).toBe(results[index].status === 'fulfilled');
  await limitPages(1e6);
  await writeSetting(db, 'large', 'x'.repeat(1e6));
  expect(await readSetting(db, 'large')).toHaveLength(1e6);
});

test('closing commits what is waiting, and later use fails cleanly', async () => {
  const { db, path } = await openFile();
  const write = db.write(db.query.insertInto('settings').values({ name: 'a', value: 'b' }));
  await db.close();
  await write;
  expect(new Libsql(path).prepare('select value from settings').all()).toEqual([{ value: 'b' }]);
  await expect(readSetting(db, 'a')).rejects.toThrow('closed');
  await expect(writeSetting(db, 'a', 'c')).rejects.toThrow('closed');
});
