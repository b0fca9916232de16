import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dependencies } from '../../package.json';
import { mcpServer, workspace } from '../support/cli.ts';
import { expectToMonitor, INSTALL_TIMEOUT_MS, sourceFiles, succeed } from '../support/installed.ts';
import { projectRoot } from '../support/needs.ts';
import { createInstallation } from '../support/serve.ts';

const MAX_INSTALLED_BYTES = 60_000_000;

/** Packing builds afresh, which must not happen to the `dist/` that other tests are running. */
async function copySource(to) {
  for (const file of await sourceFiles()) cpSync(join(projectRoot, file), join(to, file));
}

const SOURCES = {
  async 'npm pack'(source) {
    symlinkSync(join(projectRoot, 'node_modules'), join(source, 'node_modules'));
    await succeed(source, 'npm', 'pack');
    return join(
      source,
      readdirSync(source).find((file) => file.endsWith('.tgz')),
    );
  },
  async 'a git URL'(source) {
    await succeed(source, 'git', 'init');
    await succeed(source, 'git', 'add', '--all');
    await succeed(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Test');
    return `git+file://${source}`;
  },
};

const CONSUMER = `
import { type CheckResult, check, diff } from 'mcp-lookout';

export async function use(url: string): Promise<string> {
  const result: CheckResult = await check(url, { include_tools: true });
  // @ts-expect-error The types are real ones, and not \`any\`.
  const wrong: number = result.status;
  const drift = await diff(result.tools ?? [], [{ name: 'search' }]);
  return [wrong, drift.severity, drift.removed].join(' ');
}
`;

test.for(Object.keys(SOURCES))('works when installed from %s', { timeout: INSTALL_TIMEOUT_MS }, async (kind) => {
  const { dir, write } = workspace();
  const [source, app] = [join(dir, 'source'), join(dir, 'app')];
  await copySource(source);
  write('app/package.json', { private: true, type: 'module' });
  await succeed(app, 'npm', 'install', await SOURCES[kind](source));

  const installed = readdirSync(join(app, 'node_modules'), { recursive: true });
  const bytes = installed.reduce((sum, file) => sum + lstatSync(join(app, 'node_modules', file)).size, 0);
  expect(bytes).toBeLessThan(MAX_INSTALLED_BYTES);
  expect(
    installed.filter((file) => file.endsWith('binding.gyp')),
    'nothing needs a compiler',
  ).toEqual([]);

  const { url } = await mcpServer();
  const bin = join(app, 'node_modules/.bin/mcp-lookout');
  expect(JSON.parse(await succeed(app, bin, 'check', url, '--json')).status).toBe('up');
  await succeed(app, bin, 'lock', url);
  await succeed(app, bin, 'verify');
  await expectToMonitor(createInstallation({}, onTestFinished, [bin]));

  write('app/use.ts', CONSUMER);
  await succeed(app, join(projectRoot, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'use.ts');
  const script = "import('./use.js').then(({ use }) => use(process.argv[1])).then(console.log)";
  for (const node of [process.execPath, process.env.NEWER_NODE].filter(Boolean)) {
    expect(await succeed(app, node, '-e', script, url)).toBe('up breaking fetch\n');
  }
});

test('the built code imports every dependency, and no other package', () => {
  const dist = join(projectRoot, 'dist');
  const imported = readdirSync(dist, { recursive: true })
    .filter((file) => file.endsWith('.js'))
    .map((file) => readFileSync(join(dist, file), 'utf8'))
    .flatMap((code) => [
      ...code.matchAll(/(?:^(?:import|\} from) [^"\n]*|\bimport\()"(?!\.|node:)((?:@[^/]+\/)?[^/"]+)/gm),
    ])
    .map(([, name]) => name);
  expect([...new Set(imported)].sort()).toEqual(Object.keys(dependencies).sort());
});

// Every further library slows the start, and zod alone would take a check past its limit in bench/cli.bench.ts.
test('a plain check loads only five small libraries', async () => {
  const { dir, write } = workspace();
  write('package.json', { type: 'module' });
  cpSync(join(projectRoot, 'dist'), join(dir, 'dist'), { recursive: true });
  mkdirSync(join(dir, 'node_modules'));
  for (const name of ['commander', 'eventsource-parser', 'ipaddr.js', 'p-limit', 'picocolors']) {
    symlinkSync(join(projectRoot, 'node_modules', name), join(dir, 'node_modules', name));
  }
  const { url } = await mcpServer();
  const output = await succeed(dir, process.execPath, 'dist/mcp-lookout.cjs', 'check', url, '--json');
  expect(JSON.parse(output).status).toBe('up');
});
