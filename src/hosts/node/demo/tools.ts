import type { Tool } from '@modelcontextprotocol/server';

// What the sample servers list. A function's parameters are what changes about its server during the demo.

type Properties = NonNullable<Tool['inputSchema']['properties']>;

const text = (description: string): Properties[string] => ({ type: 'string', description });

function tool(name: string, description: string, properties: Properties, required: string[], readOnly = true): Tool {
  const inputSchema = { type: 'object', properties, required } as const;
  return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
}

export function searchTools({ modes = ['fast', 'deep'], maxResults = 100, languages = true } = {}): Tool[] {
  const search = {
    query: text('What to look for'),
    mode: { type: 'string', enum: modes, description: 'How thoroughly to search' },
    limit: { type: 'integer', minimum: 1, maximum: maxResults, default: 10, description: 'How many results' },
    ...(languages && { language: text('Only pages in this language, such as en') }),
  };
  return [
    tool('search_docs', 'Searches the product documentation.', search, ['query']),
    tool('read_page', 'Gives one page as Markdown.', { path: text('A path from search_docs') }, ['path']),
    tool('list_sections', 'Lists the sections of the documentation.', {}, []),
  ];
}

export function notesTools({ saving = 'Saves a note to the shared notebook.', finder = 'find_notes' } = {}): Tool[] {
  const note = { title: text('One line'), body: text('Markdown') };
  return [
    tool('save_note', saving, note, ['title', 'body'], false),
    tool(finder, 'Finds notes by the words in them.', { query: text('What to look for') }, ['query']),
  ];
}

export function weatherTools({ period = 'the coming days', warnings = false } = {}): Tool[] {
  const place = { city: text('A name such as Lisbon') };
  const days = { type: 'integer', minimum: 1, maximum: 14, default: 3, description: 'How far ahead' };
  return [
    tool('get_forecast', `Gives the forecast for ${period}.`, { ...place, days }, ['city']),
    tool('get_conditions', 'Gives the temperature, wind and rain right now.', place, ['city']),
    ...(warnings ? [tool('get_warnings', 'Lists the storm warnings in force.', place, ['city'])] : []),
  ];
}

export function calendarTools({ today = 'today' } = {}): Tool[] {
  const day = { day: text('A date such as 2027-03-01') };
  return [
    tool('list_events', `Lists the events of one day. Without a date, it starts from ${today}.`, day, []),
    tool('find_free_time', 'Finds the free hours of one day.', day, ['day']),
  ];
}

export const SHIPPING_TOOLS = [
  tool('track_parcel', 'Says where a parcel is.', { id: text('A tracking number') }, ['id']),
];

const invoice = { invoice_id: text('An id from list_invoices') };

export const PAYMENT_TOOLS = [
  tool('list_invoices', "Lists a customer's invoices.", { customer: text('An e-mail address') }, ['customer']),
  tool('get_invoice', 'Gives one invoice with its lines.', invoice, ['invoice_id']),
  tool('refund_invoice', 'Refunds a paid invoice in full.', invoice, ['invoice_id'], false),
];

export const TICKET_TOOLS = [
  tool('list_tickets', 'Lists the open support tickets.', { assignee: text('A user name') }, []),
  tool('reply', 'Answers a ticket.', { id: text('The ticket'), body: text('Markdown') }, ['id', 'body'], false),
];

export const CRM_TOOLS = [tool('find_contact', 'Finds a contact by name.', { name: text('Part of a name') }, ['name'])];

export const ORDERS = {
  tools: [
    tool('find_orders', "Finds a customer's orders.", { customer: text('An e-mail address') }, ['customer']),
    tool(
      'cancel_order',
      'Cancels an order that has not shipped.',
      { id: text('An id from find_orders') },
      ['id'],
      false,
    ),
  ],
  instructions: 'Look an order up before you change it. Ask the customer before you cancel an order.',
  prompts: [
    {
      name: 'handle_return',
      description: 'Walks through the return of one order.',
      arguments: [{ name: 'id', description: 'The order', required: true }],
    },
  ],
  resources: [
    { uri: 'orders://schema', name: 'schema', description: 'The fields of an order.', mimeType: 'text/plain' },
  ],
  result: { total: 1, orders: [{ id: 'A-1001', status: 'shipped' }] },
};
