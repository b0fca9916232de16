import { hostname } from 'node:os';
import { InputError } from '../../../base/errors.ts';
import { runYielding } from '../../../base/steps.ts';
import type { Service } from '../../../service/context.ts';
import { storedLocations } from '../../../service/locations/table.ts';
import { storedPlans } from '../../../service/stored-plans.ts';
import { leaseRole } from '../../../store/roles.ts';
import { readText } from '../files.ts';
import { type Running, repeat } from '../jobs/repeat.ts';
import type { ServeSettings } from '../settings.ts';
import { stopAll } from '../stop-all.ts';
import { applyConfig } from './apply.ts';
import { type Config, parseConfigSteps } from './load.ts';
import { fileVersion, SecretFiles } from './secret-files.ts';

const POLL_EVERY_MS = 500;
const RENEW_EVERY_MS = 2000;
export const CONFIG_LEASE_MS = 10_000;

/**
 * Applies a config file, and later changes to it and to the secret files that it names, on the one node that holds the
 * config lease. It polls the paths instead of using `fs.watch`, so that a rename over a file, a swapped symlink and a
 * network mount all work.
 */
export class ConfigFile {
  private owned: boolean | undefined;
  private ownedUntil = 0;
  private lastSeen: string | undefined;
  /** The version that was applied or refused. */
  private handled: string | undefined;
  /** The secret files of the latest reading. */
  private secretFiles: ReadonlyMap<string, string> = new Map();

  constructor(
    private readonly service: Service,
    private readonly path: string,
    private readonly node: string,
  ) {}

  /** Throws `InputError` for a bad file. */
  async start(): Promise<void> {
    const version = await fileVersion(this.path);
    const config = await this.parse(await readText(this.path));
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
    const version = await fileVersion(this.path);
    const seen = [version, ...(await Promise.all([...this.secretFiles.keys()].map(fileVersion)))].join();
    const settled = seen === this.lastSeen;
    this.lastSeen = seen;
    if (!this.owned || !settled || seen === this.handled) return;
    try {
      const text = await readText(this.path);
      if (version !== (await fileVersion(this.path))) return;
      const config = await this.parse(text);
      // This process may have been paused for longer than its lease.
      await this.renewLease();
      if (this.owned) await this.apply(config, version);
    } catch (error) {
      // Any other failure is not caused by the file, so the next poll tries again.
      if (!(error instanceof InputError)) throw error;
      this.markHandled(version);
      this.service.log.error({ file: this.path }, `the config file was refused, and nothing changed: ${error.message}`);
    }
  }

  private async apply(config: Config, version: string): Promise<void> {
    const changes = await applyConfig(this.service, config);
    this.markHandled(version);
    const counts = { monitors: config.monitors.length, channels: config.channels.length };
    this.service.log.info({ file: this.path, ...counts, ...changes }, 'the config file was applied');
  }

  private parse(text: string): Promise<Config> {
    const files = new SecretFiles(this.path);
    this.secretFiles = files.versions;
    return runYielding(parseConfigSteps(text, this.path, process.env, files));
  }

  private markHandled(version: string): void {
    this.handled = [version, ...this.secretFiles.values()].join();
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
