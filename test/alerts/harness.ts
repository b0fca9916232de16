import { deliverDue } from '../../src/service/alerts/deliver.ts';
import { outboxStatements } from '../../src/service/alerts/enqueue.ts';
import { saveIncident } from '../../src/store/incidents.ts';
import { startReceiver } from '../support/receivers.ts';
import { startService } from '../support/service.ts';

export const failing = () => ({ status: 503 });
export const eventsIn = (messages) =>
  messages.map(({ body }) => `${body.data.monitor.name} ${body.type.split('.')[1]}`);
export const titlesIn = (messages) => messages.map(({ body }) => body.text);

/** The row that a monitor stores with this event. */
export function incidentRow(db, { data: { monitor, incident } }) {
  const { id, kind, status, code, message, resolution, endedAt } = incident;
  const times = { started_at: 0, confirmed_at: 0, ended_at: endedAt && Date.parse(endedAt) };
  return saveIncident(db, { id, monitor_id: monitor.id, kind, status, code, message, resolution, ...times });
}

/** A service whose events come from the test, and whose outbox runs on the fake clock. */
export async function setUp(db, overrides = {}) {
  const { service, clock, signUp, logs } = await startService({ db, ...overrides });
  const { tenant, call } = await signUp();
  const statements = (events, channels = null, labels = {}) =>
    outboxStatements(service, { tenantId: tenant.id, channels, labels }, events);

  async function addChannel(type = 'webhook', settings = {}) {
    const receiver = await startReceiver(type);
    const { id } = (await call('POST', '/v1/channels', { type, ...receiver.address, ...settings })).body;
    const log = async () => (await call('GET', `/v1/channels/${id}/deliveries`)).body.items;
    return Object.assign(receiver, { id, log });
  }

  async function run(ms = 0, step = 1000) {
    await deliverDue(service);
    for (let passed = 0; passed < ms; passed += step) {
      clock.advance(step);
      await deliverDue(service);
    }
  }

  const emit = (...events) => service.db.batch(statements(events));
  return { service, clock, logs, tenant, call, signUp, statements, emit, addChannel, run };
}
