import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { expect, onTestFinished } from 'vitest';
import { expectSound, openBrowser } from '../support/browser.ts';
import { startSite } from '../support/site.ts';

/** A site on a socket, and Chromium in Tokyo with a fake clock. */
export async function start(context, startWith = startSite) {
  const { page, errors } = await openBrowser(context, { timezoneId: 'Asia/Tokyo', locale: 'en-GB' });
  const site = await startWith();
  const server = serve({
    fetch: (request) => site.site.fetch(request, { peer: '127.0.0.1' }),
    hostname: '127.0.0.1',
    port: 0,
  });
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  const owner = await site.signUp();
  page.on('request', (request) => request.url().startsWith(base) || errors.push(`left the site: ${request.url()}`));

  await page.clock.install();
  /** Has a page update itself now. */
  const triggerRefresh = () => page.clock.fastForward(5000);
  async function follow(role, name) {
    // A page that has just reloaded itself must not pass for the next one.
    await page.waitForLoadState();
    await Promise.all([page.waitForEvent('load'), page.getByRole(role, { name, exact: true }).click()]);
  }
  const sees = (text) => page.locator('main').getByText(text).filter({ visible: true }).first().waitFor();

  async function audit() {
    await expectSound(page);
    expect(await page.evaluate('window.ran ?? document.querySelector("main img, main script")')).toBeNull();
    expect(errors).toEqual([]);
  }

  async function logIn() {
    await page.goto(`${base}/monitors`);
    await page.getByLabel('Key').fill(owner.key);
    await follow('button', 'Log in');
  }

  return { page, errors, site, base, owner, follow, sees, audit, logIn, triggerRefresh };
}
