// A request for each operation of the API reference. test/api/examples.test.ts runs each one with curl, and records the
// replies in replies.json. `$NAME` is a shell variable that the reader sets.

/** What each variable holds, and where to get it. */
export const VARIABLES = {
  LOOKOUT_KEY: 'a key, from the Keys page or mcp-lookout keys create',
  LOOKOUT_ADMIN_SECRET: 'the admin secret that the service was started with',
  MCP_URL: "your MCP server's URL",
  MONITOR_ID: 'an id from GET /v1/monitors',
  SNAPSHOT_HASH: "the monitor's snapshotHash",
  INCIDENT_ID: 'an id from GET /v1/incidents',
  CALLBACK_URL: 'the whole URL that the browser came back to',
  WEBHOOK_URL: 'a URL of yours that takes JSON',
  CHANNEL_ID: 'an id from GET /v1/channels',
  DELIVERY_ID: "the id of a failed delivery in the channel's log",
  STATUS_PAGE_ID: 'an id from GET /v1/status-pages',
  ENDPOINT_ID: 'an id from GET /v1/directory',
  WATCH_ID: 'an id from GET /v1/watches',
  KEY_ID: "the id of one of the tenant's keys",
};

export interface ExampleRequest {
  /** The values of the path's parameters, in order. */
  params?: string[];
  query?: Record<string, string>;
  body?: object;
  /** Sends a key although the route works without one. */
  withKey?: boolean;
}

const url = '$MCP_URL';
const monitor = { params: ['$MONITOR_ID'] };
const channel = { params: ['$CHANNEL_ID'] };
const statusPage = { params: ['$STATUS_PAGE_ID'] };
const watch = { params: ['$WATCH_ID'] };
const tenant = { params: ['acme'] };

/** By operation id. */
export const EXAMPLE_REQUESTS: Record<string, ExampleRequest> = {
  checkEndpoint: { withKey: true, body: { url } },
  connectEndpoint: { withKey: true, body: { url, client: 'claude-code' } },
  getEndpointStatus: { withKey: true, query: { url, days: '7' } },
  getKnownTools: { withKey: true, query: { url } },
  listEndpointChanges: { query: { url } },

  listMonitors: { query: { order: 'trouble', limit: '20' } },
  createMonitor: { body: { name: 'docs', url, interval: '1m', labels: { team: 'payments' } } },
  getMonitor: monitor,
  updateMonitor: { ...monitor, body: { slow_after: '10s' } },
  deleteMonitor: monitor,
  checkMonitor: monitor,
  acceptDrift: { ...monitor, body: { snapshot_hash: '$SNAPSHOT_HASH' } },
  silenceMonitor: { ...monitor, body: { for: '30m' } },
  endSilence: monitor,
  listAllIncidents: { query: { open: 'true' } },
  listFailedChecks: monitor,
  listIncidents: monitor,
  getIncident: { params: ['$MONITOR_ID', '$INCIDENT_ID'] },
  listMonitorChanges: monitor,
  getMonitorStatus: { ...monitor, query: { days: '7' } },
  getMonitorLatency: monitor,
  getMonitorTools: monitor,

  proposeAuthorization: monitor,
  startAuthorization: monitor,
  finishAuthorization: { ...monitor, body: { callback_url: '$CALLBACK_URL' } },
  signOut: monitor,
  getClientMetadata: {},

  listChannels: {},
  createChannel: { body: { type: 'webhook', name: 'ops', url: '$WEBHOOK_URL' } },
  getChannel: channel,
  updateChannel: { ...channel, body: { kinds: ['outage', 'drift'], match: { team: 'payments' } } },
  deleteChannel: channel,
  testChannel: channel,
  listDeliveries: channel,
  resendDelivery: { params: ['$CHANNEL_ID', '$DELIVERY_ID'] },

  listStatusPages: {},
  createStatusPage: { body: { slug: 'acme', title: 'Acme status', monitors: ['$MONITOR_ID'] } },
  getStatusPage: statusPage,
  updateStatusPage: { ...statusPage, body: { description: 'The MCP servers of Acme.' } },
  deleteStatusPage: statusPage,

  searchDirectory: { query: { q: 'search' } },
  getDirectoryTotals: {},
  getDirectoryEntry: { params: ['$ENDPOINT_ID'] },
  listWatches: {},
  createWatch: { body: { endpoint_id: '$ENDPOINT_ID' } },
  getWatch: watch,
  updateWatch: { ...watch, body: { drift_scope: 'breaking' } },
  deleteWatch: watch,

  getMetrics: {},
  probeTarget: { query: { target: url } },
  getHealth: {},

  getStats: {},
  listTenants: {},
  createTenant: { body: { name: 'acme', plan: 'pro' } },
  getTenant: tenant,
  updateTenant: { ...tenant, body: { private_network: true } },
  createKey: { ...tenant, body: { label: 'ci' } },
  revokeKey: { params: ['acme', '$KEY_ID'] },
  listOptouts: {},
  addOptout: { body: { host: 'quiet.example.com' } },
  removeOptout: { params: ['quiet.example.com'] },
};
