import * as z from 'zod';
import { findInHistory, hashReplacedAfter } from '../../store/snapshots.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields } from '../errors.ts';
import { readableRecords } from './records.ts';

const HASH = /^[\da-f]{64}$/;
const timeSchema = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);

export const sinceSchema = z
  .string()
  .describe(
    'Measure drift from this earlier `snapshotHash`, `toolsHash` or ISO 8601 time, rather than from the last check by anyone',
  )
  .refine(
    (text) => HASH.test(text) || timeSchema.safeParse(text).success,
    'must be an earlier snapshotHash or toolsHash, or a time such as 2027-01-02T09:00:00Z',
  );

/**
 * The hash of the snapshot that `since` names, or null if there is none. A time is looked up in `history`, and a hash
 * also in the URL's other histories.
 */
export async function resolveSince(
  service: Service,
  url: URL,
  tenant: Tenant | null,
  history: { id: string; latestHash: string | undefined },
  since: string,
): Promise<string | null> {
  if (!HASH.test(since)) {
    return (await hashReplacedAfter(service.db, history.id, Date.parse(since))) ?? history.latestHash ?? null;
  }
  for (const { id } of [history, ...(await readableRecords(service, url, tenant))]) {
    const found = await findInHistory(service.db, id, since);
    if (found) return found;
  }
  throw invalidFields({ since: "is not a hash in this endpoint's history. Give a time, or leave it out" });
}
