import * as z from 'zod';
import { checkResultSchema } from '../../probe/result.ts';
import {
  directoryEntrySchema,
  getListed,
  listingSchema,
  listingsOf,
  toEntry,
} from '../../service/directory/entries.ts';
import { lastVisit } from '../../service/directory/history.ts';
import {
  addedOptoutSchema,
  addOptout,
  listOptouts,
  optoutSchema,
  removeOptout,
} from '../../service/directory/optouts.ts';
import * as search from '../../service/directory/search.ts';
import { watchSettingsSchema } from '../../service/directory/watch-settings.ts';
import * as watches from '../../service/directory/watches.ts';
import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import { route } from '../route.ts';

export const directoryRoutes = [
  route({
    method: 'get',
    path: '/v1/directory',
    auth: 'none',
    id: 'searchDirectory',
    summary: "Search the registry's remote endpoints, as the crawler found them",
    query: search.directoryQuerySchema,
    response: pageSchema(directoryEntrySchema),
    handle: ({ service, query }) => search.searchDirectory(service, query),
  }),
  route({
    method: 'get',
    path: '/v1/directory/totals',
    auth: 'none',
    id: 'getDirectoryTotals',
    summary: "Counts of the registry's endpoints by status and authorization method",
    query: search.directoryFilterSchema,
    response: search.directoryTotalsSchema,
    handle: ({ service, query }) => search.directoryTotals(service, query),
  }),
  route({
    method: 'get',
    path: '/v1/directory/:id',
    auth: 'none',
    id: 'getDirectoryEntry',
    summary: 'One endpoint of the directory, with what the last visit saw',
    response: directoryEntrySchema.extend({
      listings: z.array(listingSchema).describe('Up to 20, the oldest first'),
      lastCheck: checkResultSchema.nullable(),
    }),
    handle: async ({ service, params: { id } }) => ({
      ...toEntry(await getListed(service, id)),
      listings: await listingsOf(service, id),
      lastCheck: (await lastVisit(service, id))?.result ?? null,
    }),
  }),
  route({
    method: 'get',
    path: '/v1/watches',
    auth: 'key',
    id: 'listWatches',
    summary: 'The endpoints of the directory that you watch',
    query: pageQuerySchema,
    response: pageSchema(watches.watchSchema),
    handle: ({ service, tenant, query }) => watches.listWatches(service, tenant, query),
  }),
  route({
    method: 'post',
    path: '/v1/watches',
    auth: 'key',
    id: 'createWatch',
    summary: "Get alerts for confirmed changes to a listed endpoint's tools, authorization or status",
    body: watches.newWatchSchema,
    response: watches.watchSchema,
    status: 201,
    handle: ({ service, tenant, body }) => watches.createWatch(service, tenant, body),
  }),
  route({
    method: 'get',
    path: '/v1/watches/:id',
    auth: 'key',
    id: 'getWatch',
    summary: 'One watch',
    response: watches.watchSchema,
    handle: ({ service, tenant, params }) => watches.getWatch(service, tenant, params.id),
  }),
  route({
    method: 'patch',
    path: '/v1/watches/:id',
    auth: 'key',
    id: 'updateWatch',
    summary: "Change some of a watch's keys; null returns one to its default",
    body: watchSettingsSchema,
    response: watches.watchSchema,
    handle: ({ service, tenant, params, body }) => watches.updateWatch(service, tenant, params.id, body),
  }),
  route({
    method: 'delete',
    path: '/v1/watches/:id',
    auth: 'key',
    id: 'deleteWatch',
    summary: 'Stop watching',
    handle: ({ service, tenant, params }) => watches.deleteWatch(service, tenant, params.id),
  }),
  route({
    method: 'get',
    path: '/admin/optouts',
    auth: 'admin',
    id: 'listOptouts',
    summary: 'The host names that have asked to be left alone',
    query: pageQuerySchema,
    response: pageSchema(optoutSchema),
    handle: ({ service, query }) => listOptouts(service, query),
  }),
  route({
    method: 'post',
    path: '/admin/optouts',
    auth: 'admin',
    id: 'addOptout',
    summary: 'Keep the crawler and callers without a key away from a host name',
    body: z.strictObject({ host: z.string().max(2048) }),
    response: addedOptoutSchema,
    status: 201,
    handle: ({ service, body }) => addOptout(service, body.host),
  }),
  route({
    method: 'delete',
    path: '/admin/optouts/:host',
    auth: 'admin',
    id: 'removeOptout',
    summary: 'Take an opt-out back',
    handle: ({ service, params }) => removeOptout(service, params.host),
  }),
];
