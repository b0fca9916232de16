import type * as z from 'zod';
import type { Guard } from '../net/guard.ts';
import type { Network } from '../net/network.ts';
import type { Alert, AlertKind } from './alert.ts';
import type { Mailer } from './mailer.ts';

/** How long a receiver has to answer. */
export const SEND_TIMEOUT_MS = 15_000;

/** What a host lends a channel. */
export interface SendContext {
  network: Network;
  guard: Guard;
  /** Null where the host cannot send e-mail. */
  mailer: Mailer | null;
  /** Epoch milliseconds. */
  now: () => number;
}

/**
 * `retry`: it may work later. `refused`: this message will never be taken. `gone`: the receiver wants no more at all.
 * `reason` is in our own words: a receiver's reply is never kept or shown.
 */
export interface Failure {
  verdict: 'retry' | 'refused' | 'gone';
  reason: string;
  retryAfterMs?: number;
}

/** Alerts that travel as one message. */
export type Alerts = [Alert, ...Alert[]];

export interface ChannelType<Address> {
  /** The keys that say where to send. All of them are kept secret. */
  address: z.ZodObject & z.ZodType<Address>;
  /** What is wrong between the keys, by the key to mend. */
  fault?(address: Address): Record<string, string> | null;
  /** Whether people read it, so that alerts which fall due together are better sent as one message. */
  groups: boolean;
  /** The pause that the service wants between messages. With none, several are sent at once. */
  gapMs: number;
  /** What it hears of unless told otherwise; everything if left out. */
  kinds?: readonly AlertKind[];
  /** What is dialled. Null for the operator's own mail relay. */
  target(address: Address): URL | null;
  /** Makes one attempt, and returns null if the receiver took the message. Unless it `groups`, it gets one alert. */
  send(address: Address, alerts: Alerts, tools: SendContext): Promise<Failure | null>;
}
