import { DAY_MS } from '../../base/time.ts';
import type { Observation } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Statement } from '../../store/database.ts';
import { saveEndpoint, selectEndpoint } from '../../store/endpoints.ts';
import { deleteIdleEndpoints } from '../../store/retention.ts';
import type { Service, Tenant } from '../context.ts';
import { idOfUrl, lastVisit } from '../directory/history.ts';
import type { SpanHead } from '../history/record.ts';
import type { SnapshotHead } from '../history/record-snapshot.ts';
import { fillResult } from '../history/stored-result.ts';

export const KEEP_DAYS = 30;

/**
 * One URL has up to three histories for a caller. What was learnt with `credentials` or from a `private` address is
 * the tenant's alone; the `public` one is shared by all who know the URL.
 */
type Audience = 'credentials' | 'private' | 'public';

export interface EndpointState {
  span: SpanHead;
  /** The latest snapshot. */
  tools: SnapshotHead | null;
  lastCheck: CheckResult;
  memory: Observation['memory'];
  /** When the server's Retry-After ends. */
  quietUntil: number;
}

export interface EndpointRecord {
  id: string;
  /** 0, with no state, for an endpoint that was never checked. */
  version: number;
  state: EndpointState | null;
}

export async function readRecord({ db, secrets }: Service, id: string): Promise<EndpointRecord> {
  const row = await db.first(selectEndpoint(db, { id }));
  if (!row) return { id, version: 0, state: null };
  const state: EndpointState = JSON.parse(secrets.open(id, row.state));
  return { id, version: row.version, state: { ...state, lastCheck: fillResult(state.lastCheck) } };
}

export function findRecord(
  service: Service,
  url: URL,
  audience: Audience,
  tenant: Tenant | null,
): Promise<EndpointRecord> {
  const owner = audience === 'public' ? '' : tenant?.id;
  return readRecord(service, service.secrets.hash('endpoint', `${audience} ${owner} ${url.href}`));
}

export interface ReadableRecord {
  id: string;
  source: 'own' | 'public';
  state: Pick<EndpointState, 'tools' | 'lastCheck'> | null;
}

const checkedAt = ({ state }: ReadableRecord): number => (state ? Date.parse(state.lastCheck.checkedAt) : 0);

async function ownRecords(service: Service, url: URL, tenant: Tenant): Promise<ReadableRecord[]> {
  const audiences: Audience[] = ['credentials', 'private'];
  const found = await Promise.all(audiences.map((audience) => findRecord(service, url, audience, tenant)));
  return found.filter(({ state }) => state).map(({ id, state }) => ({ id, state, source: 'own' }));
}

/** The shared history is returned even while it is empty. */
async function publicRecords(service: Service, url: URL): Promise<ReadableRecord[]> {
  const [{ id, state }, visit] = await Promise.all([
    findRecord(service, url, 'public', null),
    lastVisit(service, idOfUrl(service, url)),
  ]);
  const shared: ReadableRecord = { id, state, source: 'public' };
  if (!visit) return [shared];
  return [shared, { id: visit.id, state: { tools: visit.state.tools, lastCheck: visit.result }, source: 'public' }];
}

/**
 * Every history of on-demand checks and visits of the URL that the caller may read: the tenant's own, then the shared
 * one and the crawler's. Within each group, the last checked is first.
 */
export async function readableRecords(service: Service, url: URL, tenant: Tenant | null): Promise<ReadableRecord[]> {
  const groups = await Promise.all([tenant ? ownRecords(service, url, tenant) : [], publicRecords(service, url)]);
  return groups.flatMap((records) => records.sort((a, b) => checkedAt(b) - checkedAt(a)));
}

/** The batch fails if the record has changed since it was read. The state is encrypted, as a result has the URL's path. */
export function saveRecord(
  service: Service,
  { id, version }: EndpointRecord,
  url: URL,
  state: EndpointState,
): Statement {
  const sealed = service.secrets.seal(id, JSON.stringify(state));
  return saveEndpoint(service.db, {
    id,
    host: url.hostname,
    version: version + 1,
    checked_at: service.now(),
    state: sealed,
  });
}

export function forgetIdleEndpoints(service: Service): Promise<void> {
  return deleteIdleEndpoints(service.db, service.now() - KEEP_DAYS * DAY_MS);
}
