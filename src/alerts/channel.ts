import type * as z from 'zod';
import type { Guard } from '../net/guard.ts';
import type { Network } from '../net/network.ts';
import type { Alert, AlertKind } from './alert.ts';
import type { Mailer } from './mailer.ts';

/** How long a receiver has to answer. */
export const SEND_TIMEOUT_MS = 15_000;

/** What a channel needs from the host in order to send. The address guard prevents SSRF. */
export interface SendContext {
  network: Network;
  guard: Guard;
  /** Null where the host cannot send e-mail. */
  mailer: Mailer | null;
  /** Epoch milliseconds. */
  now: () => number;
}

/**
 * `retry`: it may work later. `refused`: it will not work until someone changes something. `gone`: the receiver wants
 * no more messages. `reason` quotes the error that the receiver's service documents, and no other part of its response.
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
  /** Checks that involve several keys. Returns an error message for each key to fix, or null. */
  fieldErrors?(address: Address): Record<string, string> | null;
  /** Whether alerts that are due together are sent as one message, as suits a channel that people read. */
  groups: boolean;
  /** The pause between messages that the receiver's rate limit needs. With none, several are sent at once. */
  gapMs: number;
  /** The receiver keeps each incident open until it gets that one's end, whatever it hears of later incidents. */
  tracksIncidents?: true;
  /** The kinds of alert that it gets by default; all of them if left out. */
  kinds?: readonly AlertKind[];
  /** The URL that it connects to. Null for the operator's own mail relay. */
  target(address: Address): URL | null;
  /**
   * Makes one attempt, and returns null if the receiver accepted it. Unless `groups` is set, `alerts` has one entry.
   */
  send(address: Address, alerts: Alerts, context: SendContext): Promise<Failure | null>;
}
