import type { Service } from '../../service/context.ts';
import type { CrawlSettings } from '../../service/directory/crawler-identity.ts';
import { HOUSEKEEPING_GAP_MS, runHousekeeping } from '../../service/housekeeping.ts';
import { markOverdue } from '../../service/monitors/overdue.ts';
import { createCanary, sendHeartbeat } from '../../service/monitors/watchdog.ts';
import { queueVisits, readRegistry, visitHosts } from './crawl.ts';
import { invocation } from './invocation.ts';
import { queueDue, runChecks, sendAlerts } from './monitors.ts';
import { enqueue, type Job } from './queue.ts';
import { CRON_GAP_MS, type Env, type WorkerSettings } from './settings.ts';

/** What is left of a mass lapse after this long waits for the next cron run, so that checks are queued in time. */
const MAX_OVERDUE_MS = 10_000;

export interface Deployment {
  env: Env;
  settings: WorkerSettings;
  service: Service;
}

function crawlSettings({ LOOKOUT_CRAWL, LOOKOUT_CONTACT, LOOKOUT_REGISTRY }: WorkerSettings): CrawlSettings | null {
  return LOOKOUT_CRAWL && LOOKOUT_CONTACT ? { registry: LOOKOUT_REGISTRY, contact: LOOKOUT_CONTACT, opened: [] } : null;
}

/** The cron only queues: its one invocation has too few connections and queries to do the work. */
export async function runCron({ env, settings, service }: Deployment, scheduledTime: number): Promise<void> {
  // This is not a job, since it must also work while the queues do not.
  await markOverdue(service, 1.5 * CRON_GAP_MS, invocation().signal(MAX_OVERDUE_MS)).catch((err) =>
    service.log.error({ err }, 'finding overdue monitors failed'),
  );
  await queueDue(service, env, CRON_GAP_MS);
  // The heartbeat takes the same path as checks, so it shows that the cron, the database and the queue work.
  if (settings.LOOKOUT_HEARTBEAT_URL) await enqueue(env.JOBS, [{ body: { kind: 'heartbeat' } }]);
  if (scheduledTime % HOUSEKEEPING_GAP_MS < CRON_GAP_MS) {
    await enqueue(env.CHORES, [{ body: { kind: 'housekeeping' } }]);
    if (settings.LOOKOUT_CRAWL) await enqueue(env.CHORES, [{ body: { kind: 'sync' } }]);
  }
  if (settings.LOOKOUT_CRAWL) await queueVisits(service, env.CHORES);
}

export async function runJob({ env, settings, service: shared }: Deployment, job: Job): Promise<void> {
  const { LOOKOUT_CANARY_URL: canaryUrl, LOOKOUT_HEARTBEAT_URL: heartbeatUrl } = settings;
  // Checks share the canary's request, and a request cannot be shared between invocations.
  const service = { ...shared, canary: canaryUrl && createCanary(shared, canaryUrl) };
  const crawl = crawlSettings(settings);
  switch (job.kind) {
    case 'check':
      return runChecks(service, env, job.leases);
    case 'alert':
      return sendAlerts(service, env, job);
    case 'heartbeat':
      return heartbeatUrl && sendHeartbeat(service, heartbeatUrl);
    case 'housekeeping':
      return runHousekeeping(service);
    case 'sync':
      return crawl ? readRegistry(service, crawl, env.CHORES) : undefined;
    case 'visit':
      return crawl ? visitHosts(service, crawl, job.hosts) : undefined;
  }
}
