import type { Guard } from '../net/guard.ts';
import type { Failure } from './channel.ts';

export interface Mail {
  to: string;
  /** The operator's sender if left out. */
  from?: string;
  subject: string;
  text: string;
  /** Becomes the `Message-ID`, by which mail programs drop a repeat. */
  id: string;
}

/** The host's way of sending e-mail. */
export interface Mailer {
  /** Whether the operator has set a relay, for channels that name none. */
  readonly hasRelay: boolean;
  /**
   * Sends through `relay` if the address guard allows it, or without one through the operator's relay. Null means sent.
   */
  send(mail: Mail, relay: { url: URL; guard: Guard } | null): Promise<Failure | null>;
}

const MAIL_PORTS = new Set(['', '25', '465', '587']);

/** Turns an SMTP URL into one that the address guard (against SSRF) can check. SMTP's standard ports are dropped. */
export function guardedRelayUrl(relay: URL): URL {
  return new URL(`https://${MAIL_PORTS.has(relay.port) ? relay.hostname : relay.host}`);
}
