import { DAY_MS } from '../../base/time.ts';
import { readAddress } from '../../registry/address.ts';
import { findVisit } from '../../store/directory.ts';
import { deleteDelisted } from '../../store/visits.ts';
import type { Service } from '../context.ts';
import { fillResult } from '../history/stored-result.ts';
import { endpointIdOf } from './crawler-identity.ts';
import { DIRECTORY_KEEP_DAYS, type VisitReport, type VisitState } from './record-visit.ts';

interface LastVisit extends VisitReport {
  /** Also the id of the endpoint's history. */
  id: string;
  state: VisitState;
}

/** Null unless the endpoint is in the directory and was visited. */
export async function lastVisit({ db }: Service, id: string): Promise<LastVisit | null> {
  const row = await findVisit(db, id);
  if (!row) return null;
  const { result, evidence }: VisitReport = JSON.parse(row.report);
  return { id, state: JSON.parse(row.state), result: fillResult(result), evidence };
}

export function idOfUrl(service: Service, url: URL): string {
  return endpointIdOf(service, readAddress(url.href).url);
}

export function forgetDelisted({ db, now }: Service): Promise<void> {
  return deleteDelisted(db, now() - DIRECTORY_KEEP_DAYS * DAY_MS);
}
