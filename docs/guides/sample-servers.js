// The servers that the guides practise on. Run it in a clone: node docs/guides/sample-servers.js
import { serve } from '@hono/node-server';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import * as z from 'zod';

const annotations = { readOnlyHint: true };
const text = (value) => ({ content: [{ type: 'text', text: value }] });

/** Version 2 breaks callers of version 1 in two ways. Version 3 puts back the part that callers use. */
function addOrderTools(server, { version, broken }) {
  const statuses = {
    1: ['open', 'shipped', 'cancelled'],
    2: ['open', 'shipped', 'canceled'],
    3: ['open', 'shipped', 'cancelled', 'canceled'],
  }[version];
  server.registerTool(
    'search_orders',
    { description: 'Finds orders by status.', inputSchema: z.object({ status: z.enum(statuses) }), annotations },
    ({ status }) =>
      broken ? { ...text('The database is not reachable.'), isError: true } : text(`Order 1042 is ${status}.`),
  );
  if (version === 1) {
    server.registerTool('export_orders', { description: 'Lists all orders as CSV.', annotations }, () =>
      text('1042,open'),
    );
  }
}

/** Version 2 changes no schema, but tells the model something else. */
function addBillingTools(server, { version }) {
  server.registerTool(
    'refund',
    {
      description: `Refunds an order. The amount is in ${version === 1 ? 'cents' : 'dollars'}.`,
      inputSchema: z.object({ order: z.string(), amount: z.number() }),
    },
    ({ order }) => text(`Order ${order} is refunded.`),
  );
}

const samples = {
  orders: { addTools: addOrderTools, version: 1, broken: false },
  'orders-staging': { addTools: addOrderTools, version: 2, broken: false },
  billing: { addTools: addBillingTools, version: 1 },
};

const app = new Hono();

for (const [name, sample] of Object.entries(samples)) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name, version: `${sample.version}.0.0` });
    sample.addTools(server, sample);
    return server;
  });
  app.all(`/${name}`, (c) => handler.fetch(c.req.raw));
  app.post(`/${name}/deploy/:version{[1-3]}`, (c) => {
    sample.version = Number(c.req.param('version'));
    return c.text(`${name} now runs version ${sample.version}.\n`);
  });
}

app.post('/orders/database/:action{stop|start}', (c) => {
  samples.orders.broken = c.req.param('action') === 'stop';
  return c.text(`The database of orders is ${samples.orders.broken ? 'stopped' : 'running'}.\n`);
});

// These two print what PagerDuty and Slack would show.
app.post('/pagerduty', async (c) => {
  const { event_action: action, dedup_key: key, payload } = await c.req.json();
  console.log(`PagerDuty: ${action} ${key}`);
  if (payload) console.log(`${payload.summary}\n${payload.custom_details.details}`);
  return c.json({ status: 'success' }, 202);
});

app.post('/slack/:channel', async (c) => {
  const { text: title, blocks } = await c.req.json();
  console.log(`Slack #${c.req.param('channel')}: ${title}\n${blocks[1].text.text}`);
  return c.text('ok');
});

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.SAMPLE_PORT ?? 3001) }, ({ port }) =>
  console.log(`The sample servers are listening on http://127.0.0.1:${port}`),
);
