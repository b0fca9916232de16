import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { findProgram, need } from './needs.ts';

export const findChromium = () => findProgram(['chromium', 'chromium-browser', 'google-chrome']);

/** No host name resolves, so that neither a page nor the browser itself reaches past loopback. */
export function launchChromium(executablePath = findChromium()) {
  return chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] });
}

/** A page in real Chromium until the test ends. `errors` gathers console errors, which include breaches of the CSP. */
export async function openBrowser(context, options = {}) {
  const browser = await launchChromium(need(context, findChromium(), 'Chromium'));
  context.onTestFinished(() => browser.close());
  const page = await (await browser.newContext(options)).newPage();
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  return { page, errors };
}

/** What axe finds, of any impact, with everything unfolded. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(`
    for (const details of document.querySelectorAll('details')) details.open = true;
    axe.run({ preload: false, resultTypes: ['violations'] });
  `);
  return violations.map(({ id, impact, nodes }) => `${id} (${impact}): ${nodes[0].html}`);
}

/** How many pixels the page reaches past the side of the window. */
export const overflow = (page) => page.evaluate('document.documentElement.scrollWidth - innerWidth');
