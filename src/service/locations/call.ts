import { NetError } from '../../net/errors.ts';
import { byteBudget } from '../../net/exchange.ts';
import { fetchText } from '../../net/fetch-text.ts';
import { MAX_SLOT_WAIT_MS } from '../../net/host-semaphore.ts';
import { HttpClient } from '../../net/http-client.ts';
import { USER_AGENT } from '../../net/identity.ts';
import { BoundedJson } from '../../probe/bounded-json.ts';
import { CLEAN_UP_MS, MAX_TOTAL_BYTES } from '../../probe/limits.ts';
import type { Service } from '../context.ts';
import { LOCATION_PATH, type LocationRequest, type LocationResponse, locationResponseSchema } from './protocol.ts';
import type { Location } from './schema.ts';
import { locationGuard } from './table.ts';

/** A location gave no response that can be used. The message is our own text, and says why. */
export class LocationError extends Error {}

const FIRST_PING_AFTER_MS = 1000;
const PING_GAP_MS = 5000;
const PING_TIMEOUT_MS = 3000;
/** Text that a server sent unescaped can grow when it is serialized again. */
const MAX_RESPONSE_BYTES = 2 * MAX_TOTAL_BYTES;

const REFUSALS: Record<number, string> = {
  401: 'It refused the secret.',
  404: 'Its URL does not lead to a location of this version.',
  409: 'It cannot honour a setting of the monitor, such as verify_tls: false on a Worker.',
  503: 'It is too busy.',
};

function ping(service: Service, url: URL): Promise<boolean> {
  const options = { network: service.network, guard: locationGuard(service), timeoutMs: PING_TIMEOUT_MS };
  return fetchText({ url }, { ...options, maxBytes: 65_536 }).then(
    () => true,
    () => false,
  );
}

/**
 * A location may be silent because its target is slow, or because it is dead. We must wait for the first but not for
 * the second, so we ping the location while we wait, and give up when a ping fails.
 */
async function post(service: Service, { url: base, secret }: Location, request: LocationRequest): Promise<string> {
  const url = new URL(base.replace(/\/+$/, '') + LOCATION_PATH);
  // Clients' openings are sent after the check, and have a timeout of their own.
  const phases = request.target.openings ? 2 : 1;
  const timeoutMs = phases * (request.target.timeoutMs + CLEAN_UP_MS) + MAX_SLOT_WAIT_MS;
  const client = new HttpClient({ network: service.network, guard: locationGuard(service), timeoutMs });
  let waiting = true;
  let dead = false;

  async function checkAlive(): Promise<void> {
    dead = !(await ping(service, url));
    if (dead) client.drop(() => true);
    else if (waiting) client.deadline.after(PING_GAP_MS, checkAlive);
  }

  client.deadline.after(FIRST_PING_AFTER_MS, checkAlive);
  try {
    const reply = await client.send({
      url,
      method: 'POST',
      headers: { 'user-agent': USER_AGENT, 'content-type': 'application/json' },
      secret: { origin: url.origin, headers: { authorization: `Bearer ${secret}` } },
      body: JSON.stringify(request),
      budget: byteBudget(MAX_RESPONSE_BYTES, "for a location's response"),
    });
    if (reply.status !== 200) throw new LocationError(REFUSALS[reply.status] ?? `It answered HTTP ${reply.status}.`);
    return await reply.text();
  } catch (error) {
    throw dead ? new LocationError('It does not answer.') : error;
  } finally {
    waiting = false;
    client.close();
  }
}

/** Throws `LocationError` unless the location gives a well-formed response. */
export async function callLocation(
  service: Service,
  location: Location,
  request: LocationRequest,
): Promise<LocationResponse> {
  try {
    const response = locationResponseSchema.safeParse(new BoundedJson().parse(await post(service, location, request)));
    if (!response.success) throw new LocationError('Its response is malformed. Does it run this version?');
    return response.data;
  } catch (error) {
    throw error instanceof NetError ? new LocationError(error.message) : error;
  }
}
