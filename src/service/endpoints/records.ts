import { DAY_MS } from '../../base/time.ts';
import type { Observation } from '../../probe/observation.ts';
import type { CheckResult } from '../../probe/result.ts';
import type { Statement } from '../../store/database.ts';
import { saveEndpoint, selectEndpoint } from '../../store/endpoints.ts';
import { deleteIdleEndpoints } from '../../store/retention.ts';
import type { Service, Tenant } from '../context.ts';
import { idOfUrl, lastVisit } from '../directory/history.ts';
import type { SpanHead, ToolsHead } from '../history/record.ts';

export const KEEP_DAYS = 30;

/**
 * One URL has up to three histories for a caller. What was learnt with `credentials` or from a `private` address is
 * the tenant's alone; the `public` one is shared by all who know the URL.
 */
type Audience = 'credentials' | 'private' | 'public';

interface EndpointState {
  span: SpanHead;
  tools: ToolsHead | null;
  lastCheck: CheckResult;
  memory: Observation['memory'];
  /** The server asked to be left alone until then. */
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
  return { id, version: row?.version ?? 0, state: row ? JSON.parse(secrets.open(id, row.state)) : null };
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
  isPublic: boolean;
  state: Pick<EndpointState, 'tools' | 'lastCheck'> | null;
}

const checkedAt = ({ state }: ReadableRecord): number => (state ? Date.parse(state.lastCheck.checkedAt) : 0);

/**
 * Every history of the URL that the caller may read: the tenant's own, then the shared one and the crawler's. Within
 * each pair, the last checked is first.
 */
export async function readableRecords(service: Service, url: URL, tenant: Tenant | null): Promise<ReadableRecord[]> {
  const audiences: Audience[] = tenant ? ['public', 'credentials', 'private'] : ['public'];
  const [visit, ...found] = await Promise.all([
    lastVisit(service, idOfUrl(service, url)),
    ...audiences.map((audience) => findRecord(service, url, audience, tenant)),
  ]);
  const records: ReadableRecord[] = found.map(({ id, state }, index) => ({ id, state, isPublic: index === 0 }));
  if (visit)
    records.push({ id: visit.id, isPublic: true, state: { tools: visit.state.tools, lastCheck: visit.result } });
  return records
    .filter(({ isPublic, state }) => isPublic || state)
    .sort((a, b) => Number(a.isPublic) - Number(b.isPublic) || checkedAt(b) - checkedAt(a));
}

/** Fences its batch on the version that was read. The state is encrypted because a result repeats the URL's path. */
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
