import type { Lease } from '../../service/monitors/leases.ts';

export interface AlertJob {
  channelId: string;
  isFailing: boolean;
}

/** A message only points at work that the database holds, so it may be lost, late or repeated. */
export type Job =
  | { kind: 'check'; leases: Lease[] }
  | ({ kind: 'alert' } & AlertJob)
  | { kind: 'heartbeat' }
  | { kind: 'housekeeping' }
  | { kind: 'sync' }
  | { kind: 'visit'; hosts: string[] };

export interface Message {
  body: Job;
  delaySeconds?: number;
}

/** The part of Cloudflare's `Queue` that we use. */
export interface JobQueue {
  sendBatch(messages: Message[]): Promise<unknown>;
}

export interface Queues {
  JOBS: JobQueue;
  /** For slow work, so that it never holds up a check or an alert. */
  CHORES: JobQueue;
}

const MAX_BATCH_SIZE = 100;

export function inGroupsOf<Item>(size: number, items: readonly Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function secondsUntil(time: number, now: number): number {
  return Math.max(0, Math.ceil((time - now) / 1000));
}

export async function enqueue(queue: JobQueue, messages: readonly Message[]): Promise<void> {
  await Promise.all(inGroupsOf(MAX_BATCH_SIZE, messages).map((batch) => queue.sendBatch(batch)));
}
