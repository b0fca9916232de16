import { MINUTE_MS, sleep } from '../base/time.ts';
import * as store from '../store/submissions.ts';
import type { Service } from './context.ts';
import { ServiceError } from './errors.ts';

// Idempotency for the dashboard's forms. It is kept in the database, since a repeat may reach another node.

/** A reply may hold a new key or a webhook's secret, so it is kept only briefly. */
export const REPLY_MS = 10 * MINUTE_MS;
const MAX_REPLY_LENGTH = 200_000;
const POLL_MS = 100;
const MAX_POLLS = 200;

/** `reply` is null when the first reply is no longer kept. */
export interface Repeat {
  reply: string | null;
  ageMs: number;
}

interface Submission {
  /** Records that the form took effect, and the reply for its repeats. */
  complete(reply: string): Promise<void>;
  /** Lets the same form be sent again, because it had no effect. */
  release(): Promise<void>;
}

/** Claims the form that `identity` stands for. A repeat waits for the first request, and gets its reply. */
export async function claimSubmission(service: Service, keyId: string, identity: string): Promise<Submission | Repeat> {
  const { db, secrets } = service;
  const hash = secrets.hash('submission', identity);
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const earlier = await store.findSubmission(db, hash);
    if (earlier) {
      const ageMs = service.now() - earlier.sent_at;
      if (earlier.reply === '' || ageMs >= REPLY_MS) return { reply: null, ageMs };
      if (earlier.reply) return { reply: secrets.open(hash, earlier.reply), ageMs };
      await sleep(POLL_MS);
    } else if (await store.insertSubmission(db, { hash, key_id: keyId, sent_at: service.now(), reply: null })) {
      return {
        complete: (reply) =>
          store.saveReply(db, hash, reply.length > MAX_REPLY_LENGTH ? '' : secrets.seal(hash, reply)),
        release: () => store.deleteSubmission(db, hash),
      };
    }
  }
  throw new ServiceError(
    'conflict',
    'This form was sent before, and has not been answered yet. Reload to see the outcome.',
  );
}
