import { expect, test } from 'vitest';
import { postsTo, startGuardedServer, startProvider } from '../oauth/provider.ts';
import { mcpServer, workspace } from '../support/cli.ts';

test('a table of checks and a gate point to login for OAuth, and not for a token', async () => {
  const { cli } = workspace();
  const [oauth, token] = [await startGuardedServer(await startProvider()), await mcpServer({ token: 'secret' })];
  const targets = [`oauth=${oauth.url}`, `token=${token.url}`];
  const checked = await cli(['check', ...targets]);
  expect(checked.stdout.match(/mcp-lookout login.*/g)).toEqual([`mcp-lookout login ${oauth.url}`]);
  const locked = await cli(['lock', ...targets, '--json']);
  expect(locked.json().map(({ error }) => error.message)).toEqual([
    `The server wants credentials. To authorize: mcp-lookout login ${oauth.url}`,
    'The server wants credentials.',
  ]);
  const { stdout } = await cli(['diff', oauth.url, oauth.url, '--insecure', '--format', 'markdown']);
  expect(stdout).toContain(`\`mcp-lookout login ${oauth.url} --insecure\``);
  const refused = await cli(['lock', oauth.url, '-H', 'Authorization: Bearer wrong']);
  expect(refused.stdout).toMatch(/The server refused the credentials\.$/m);
});

test('login does not advise registering a client with an issuer that was not asked for', async () => {
  const [wanted, named] = [await startProvider(), await startProvider({ registration: false })];
  const server = await startGuardedServer(named);
  const { code, all } = await workspace().cli(['login', server.url, '--issuer', wanted.issuer]);
  expect({ code, all, posts: postsTo(named) }).toEqual({
    code: 4,
    all: `not authorized: The server names the issuer ${named.issuer}, which is not the one given with --issuer.\n`,
    posts: [],
  });
});

test('keys create says when it made the database', async () => {
  const { cli, dir } = workspace();
  const create = async () => (await cli(['keys', 'create', '--tenant', 'default'])).stderr;
  expect(await create()).toContain(`Made the database ${dir}`);
  expect(await create()).not.toContain('database');
});
