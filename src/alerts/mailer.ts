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
  /** Through `relay`, if the guard allows its address; without one, through the operator's. Null means sent. */
  send(mail: Mail, relay: { url: URL; guard: Guard } | null): Promise<Failure | null>;
}

const MAIL_PORTS = new Set(['', '25', '465', '587']);

/** An SMTP URL as the address guard can judge it: by its host, and by its port unless that is one of SMTP's own. */
export function guardedRelayUrl(relay: URL): URL {
  return new URL(`https://${MAIL_PORTS.has(relay.port) ? relay.hostname : relay.host}`);
}
