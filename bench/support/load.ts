import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createInstallation } from '../../test/support/serve.ts';
import { createAuthority } from '../../test/support/tls.ts';
import { startFleet } from './fleet.ts';

/** Many, as in the registry; a prime, so that the hanging ones spread. */
export const hosts = Array.from({ length: 1009 }, (_, i) => `127.1.${i >> 7}.${(i & 127) + 1}`);
const kindOf = (n) => (n % 20 === 0 ? 'hanging' : ['stateless', 'handshake'][n % 2]);

export const report = (what, figure, target = '') =>
  console.log(`${what.padEnd(44)}${figure.padStart(12)}   ${target}`);

export function usageOf(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const megabytes = (field) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) / 1024;
  return { cpuMs: (Number(stat[11]) + Number(stat[12])) * 10, peakMb: megabytes('VmHWM'), nowMb: megabytes('VmRSS') };
}

export async function eachPage(service, path, visit) {
  for (let cursor = ''; cursor !== null; ) {
    const page = await service.call('GET', `${path}&cursor=${cursor}`);
    for (const item of page.items) await visit(item);
    cursor = page.nextCursor;
  }
}

/**
 * Runs `measure` on a `serve` that has been checking `count` monitors of a fleet for one interval. Fills in `ids`.
 * `settingsOf(n)` gives further settings for monitor N, and the other options go to `startFleet`.
 */
export async function underLoad({ count, intervalMs, ids = [], settingsOf = (_n) => ({}), ...fleetOptions }, measure) {
  const authority = await createAuthority();
  const fleet = await startFleet({ hosts, authority, ...fleetOptions });
  const cleanups = [];
  const install = createInstallation({}, (cleanup) => cleanups.unshift(cleanup));
  try {
    writeFileSync(join(install.dir, 'ca.pem'), authority.cert);
    const service = await install.serveForOperator({ NODE_EXTRA_CA_CERTS: join(install.dir, 'ca.pem') });
    const started = performance.now();
    let made = 0;
    const creator = async () => {
      for (let n = made++; n < count; n = made++) {
        const input = { name: `${kindOf(n)}-${n}`, url: fleet.url(kindOf(n), n), interval: intervalMs / 1000 };
        ids[n] = (await service.call('POST', '/v1/monitors', { ...input, ...settingsOf(n) })).id;
      }
    };
    await Promise.all(Array.from({ length: 8 }, creator));
    const giveUpAt = performance.now() + 10 * intervalMs + 60_000;
    while ((await service.call('GET', '/v1/monitors?state=pending&limit=1')).items.length > 0) {
      if (performance.now() > giveUpAt) throw new Error('Some monitors are still pending.');
      await sleep(1000);
    }
    report(`${count} monitors made, checked and judged in`, `${((performance.now() - started) / 1000).toFixed(0)} s`);
    await sleep(intervalMs);

    await measure(service);
  } finally {
    for (const cleanup of cleanups) await cleanup();
    fleet.close();
  }
}

/** Only the monitors of hanging and hostile servers may be down, and they must be. */
export async function reportVerdicts(service) {
  const blamed = [];
  let missed = 0;
  await eachPage(service, '/v1/monitors?limit=200', ({ name, state, uptimePercent, lastCheck }) => {
    if (/^(hanging|hostile)/.test(name)) missed += Number(state !== 'down');
    else if (state !== 'up' || uptimePercent < 100 || lastCheck.error) blamed.push(lastCheck?.error?.message ?? state);
  });
  report('Healthy targets reported failing', String(blamed.length), ['target 0', ...new Set(blamed)].join('; '));
  report('Failing targets not reported down', String(missed), 'target 0');
}
