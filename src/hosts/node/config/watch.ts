import { stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { InputError } from '../../../base/errors.ts';
import { runYielding } from '../../../base/steps.ts';
import type { Service } from '../../../service/context.ts';
import { storedLocations } from '../../../service/locations/table.ts';
import { storedPlans } from '../../../service/plan-table.ts';
import { leaseRole } from '../../../store/roles.ts';
import { readText } from '../files.ts';
import { type Running, repeat } from '../jobs/repeat.ts';
import type { ServeSettings } from '../settings.ts';
import { stopAll } from '../stop-all.ts';
import { applyConfig } from './apply.ts';
import { type Config, parseConfigSteps } from './load.ts';

const POLL_EVERY_MS = 500;
const RENEW_EVERY_MS = 2000;
export const CONFIG_LEASE_MS = 10_000;

/**
 * Applies a config file and its later changes, on the one node that holds the config lease. It polls the path instead
 * of using `fs.watch`, so that a rename over the file, a swapped symlink and a network mount all work.
 */
export class ConfigFile {
  private owned: boolean | undefined;
  private ownedUntil = 0;
  private lastSeen: string | undefined;
  /** The version that was applied or refused. */
  private handled: string | undefined;

  constructor(
    private readonly service: Service,
    private readonly path: string,
    private readonly node: string,
  ) {}

  /** Throws `InputError` for a bad file. */
  async start(): Promise<void> {
    const version = await this.version();
    const config = await runYielding(parseConfigSteps(await readText(this.path), this.path));
    await this.renewLease();
    if (this.owned) await this.apply(config, version);
  }

  async renewLease(): Promise<void> {
    const { db, now, log } = this.service;
    const until = now() + CONFIG_LEASE_MS;
    const owned = await leaseRole(db, 'config', this.node, now(), until);
    if (!owned && this.owned !== false) log.info({ file: this.path }, "another node's config file is in force");
    // While our lease had expired, another node may have applied its own file and then stopped.
    if (!owned || now() >= this.ownedUntil) this.handled = undefined;
    this.owned = owned;
    this.ownedUntil = owned ? until : 0;
  }

  async releaseLease(): Promise<void> {
    await leaseRole(this.service.db, 'config', this.node, this.service.now(), 0);
  }

  /** Applies a change once two polls in a row find the same version, so that a half-written file is never read. */
  async poll(): Promise<void> {
    const version = await this.version();
    const settled = version === this.lastSeen;
    this.lastSeen = version;
    if (!this.owned || !settled || version === this.handled) return;
    try {
      const text = await readText(this.path);
      if (version !== (await this.version())) return;
      const config = await runYielding(parseConfigSteps(text, this.path));
      // This process may have been paused for longer than its lease.
      await this.renewLease();
      if (this.owned) await this.apply(config, version);
    } catch (error) {
      // Any other failure is not caused by the file, so the next poll tries again.
      if (!(error instanceof InputError)) throw error;
      this.handled = version;
      this.service.log.error({ file: this.path }, `the config file was refused, and nothing changed: ${error.message}`);
    }
  }

  private async apply(config: Config, version: string): Promise<void> {
    const changes = await applyConfig(this.service, config);
    this.handled = version;
    const counts = { monitors: config.monitors.length, channels: config.channels.length };
    this.service.log.info({ file: this.path, ...counts, ...changes }, 'the config file was applied');
  }

  private version(): Promise<string> {
    return stat(this.path).then(
      ({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs].join(),
      () => 'missing',
    );
  }
}

/** Follows the config file if there is one, and the plans and locations that any node's file has set. */
export async function startConfig(service: Service, { config, host, port }: ServeSettings): Promise<Running> {
  const { log } = service;
  // A node that is restarted on its address is the same node, and need not wait for its own lease to end.
  const file = config ? new ConfigFile(service, config, `${hostname()} ${host} ${port || process.pid}`) : null;
  // Renewal starts first, since applying a large file can outlast the lease.
  const loops = [
    repeat(log, 'reading the shared settings', RENEW_EVERY_MS, async () => {
      await file?.renewLease();
      service.plans = await storedPlans(service.db);
      service.locations = await storedLocations(service);
    }),
  ];
  async function stop(): Promise<void> {
    await stopAll(loops);
    await file?.releaseLease().catch((err) => log.error({ err }, 'handing over the config file failed'));
  }

  await file?.start().catch(async (error) => {
    await stop();
    throw error;
  });
  if (file) loops.push(repeat(log, 'reloading the config file', POLL_EVERY_MS, () => file.poll()));
  return { stop };
}
