import * as z from 'zod';
import { hashReplacedAfter, isInHistory } from '../../store/snapshots.ts';
import type { Service, Tenant } from '../context.ts';
import { invalidFields } from '../errors.ts';
import { type EndpointRecord, readableRecords } from './records.ts';

const HASH = /^[\da-f]{64}$/;
const timeSchema = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);

export const sinceSchema = z
  .string()
  .describe('Measure drift from this earlier `toolsHash` or ISO 8601 time, rather than from the last check by anyone')
  .refine(
    (text) => HASH.test(text) || timeSchema.safeParse(text).success,
    'must be an earlier toolsHash or a time such as 2027-01-02T09:00:00Z',
  );

/** The hash of the snapshot that `since` names, or null if there is none. A time is looked up in `record`'s history. */
export async function resolveSince(
  service: Service,
  url: URL,
  tenant: Tenant | null,
  record: EndpointRecord,
  since: string,
): Promise<string | null> {
  if (!HASH.test(since)) {
    return (await hashReplacedAfter(service.db, record.id, Date.parse(since))) ?? record.state?.tools?.hash ?? null;
  }
  for (const { id } of await readableRecords(service, url, tenant)) {
    if (await isInHistory(service.db, id, since)) return since;
  }
  throw invalidFields({ since: "is not a toolsHash in this endpoint's history. Give a time, or leave it out" });
}
