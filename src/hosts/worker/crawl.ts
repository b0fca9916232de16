import type { Service } from '../../service/context.ts';
import { type CrawlSettings, publishContact } from '../../service/directory/crawler-identity.ts';
import { isSyncDue, syncAndLog } from '../../service/directory/registry-sync.ts';
import { dueHosts, sweep } from '../../service/directory/sweep.ts';
import { invocation } from './invocation.ts';
import { enqueue, inGroupsOf, type JobQueue } from './queue.ts';

/** Ends before the next cron run, which queues what is left. */
const MAX_JOB_MS = 40_000;
/** Ten times what a daily round of the whole registry needs. */
const HOSTS_PER_MINUTE = 120;
const HOSTS_PER_JOB = 6;
/** Each has two requests in flight. */
const HOSTS_AT_ONCE = 2;

export async function queueVisits(service: Service, queue: JobQueue): Promise<void> {
  const due = (await dueHosts(service)).slice(0, HOSTS_PER_MINUTE).map(({ host }) => host);
  await enqueue(
    queue,
    inGroupsOf(HOSTS_PER_JOB, due).map((hosts) => ({ body: { kind: 'visit', hosts } })),
  );
}

export function visitHosts(service: Service, settings: CrawlSettings, hosts: readonly string[]): Promise<void> {
  return sweep(service, settings, hosts, { hostsAtOnce: HOSTS_AT_ONCE, signal: invocation().signal(MAX_JOB_MS) });
}

/** Reads as much of the registry as one invocation may, and leaves the rest to a further job. */
export async function readRegistry(service: Service, settings: CrawlSettings, queue: JobQueue): Promise<void> {
  if (!(await isSyncDue(service))) return;
  await publishContact(service, settings);
  const result = await syncAndLog(service, settings, invocation().signal(MAX_JOB_MS));
  if ('outcome' in result && result.outcome === 'unfinished') await enqueue(queue, [{ body: { kind: 'sync' } }]);
}
