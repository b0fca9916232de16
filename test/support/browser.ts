import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import { findProgram, need } from './needs.ts';

const findChromium = () => findProgram(['chromium', 'chromium-browser', 'google-chrome']);

/** No host name resolves, so that neither a page nor the browser itself reaches past loopback. */
function launchChromium(executablePath) {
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

/** What axe finds, of any impact, with everything expanded. */
async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(`
    for (const details of document.querySelectorAll('details')) details.open = true;
    axe.run({ preload: false, resultTypes: ['violations'] });
  `);
  return violations.map(({ id, impact, nodes }) => `${id} (${impact}): ${nodes[0].html}`);
}

/** The page passes axe and fits its window: dark and as narrow as a small phone, then light and wide. */
export async function expectSound(page) {
  await page.waitForLoadState();
  for (const [colorScheme, width] of [
    ['dark', 340],
    ['light', 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const faults = await accessibilityFaults(page);
    const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
    expect({ faults, overflow }, `${page.url()} ${colorScheme}`).toEqual({ faults: [], overflow: 0 });
  }
}
