import * as z from 'zod';
import { CLIENTS } from '../../compat/clients/all.ts';
import { CLIENT_IDS } from '../../compat/vocabulary.ts';
import { DEFAULT_STORE, MAX_URLS, STORE_NAME } from './input.ts';
import { rowSchema } from './row.ts';

// The files in .actor/ that follow from the source.

/**
 * Apify Store runs the prefilled input daily, and expects success and a row. Any status gives both. This is Apify's own
 * documentation server, so those runs burden nobody else.
 */
const EXAMPLE_URL = 'https://mcp.apify.com/?tools=docs';

export function actorInputSchema(): object {
  return {
    title: 'Check MCP servers',
    type: 'object',
    schemaVersion: 1,
    properties: {
      urls: {
        title: 'URLs',
        type: 'array',
        description: 'The MCP endpoints to check, such as https://mcp.example.com/mcp.',
        editor: 'stringList',
        prefill: [EXAMPLE_URL],
        minItems: 1,
        maxItems: MAX_URLS,
      },
      headers: {
        title: 'Headers',
        type: 'object',
        description:
          'Such as { "Authorization": "Bearer …" }. With URLs of several origins, file them by origin: { "https://mcp.example.com": { "Authorization": "Bearer …" } }.',
        editor: 'json',
        isSecret: true,
      },
      include_tools: {
        title: 'Include tools',
        type: 'boolean',
        description: 'Add the tools, instructions, prompts, resources and templates to each row.',
        default: false,
      },
      clients: {
        title: 'Clients',
        type: 'array',
        description: 'Say whether each server will work in these clients.',
        editor: 'select',
        items: { type: 'string', enum: CLIENT_IDS, enumTitles: CLIENT_IDS.map((id) => CLIENTS[id].name) },
      },
      store_name: {
        title: 'Store name',
        type: 'string',
        description:
          'The key-value store that keeps the last tool lists. Drift is measured from the last run that used it.',
        editor: 'textfield',
        pattern: STORE_NAME.source,
        default: DEFAULT_STORE,
      },
    },
    required: ['urls'],
  };
}

export function actorOutputSchema(): object {
  return {
    actorOutputSchemaVersion: 1,
    title: 'MCP server checks',
    properties: {
      checks: {
        type: 'string',
        title: 'Checks',
        description: 'One row for each URL, with its status, what it lists, and what changed since the last run.',
        template: '{{links.apiDefaultDatasetUrl}}/items',
      },
    },
  };
}

export function actorDatasetSchema(): object {
  const fields = ['endpoint', 'status', 'latencyMs', 'toolCount', 'drift.severity', 'error.code', 'error.message'];
  return {
    actorSpecification: 1,
    fields: z.toJSONSchema(rowSchema, { target: 'draft-7', io: 'input' }),
    views: {
      overview: {
        title: 'Overview',
        transformation: { fields, flatten: ['drift', 'error'] },
        display: { component: 'table' },
      },
    },
  };
}
