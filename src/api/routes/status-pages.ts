import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import * as pages from '../../service/status-pages/manage.ts';
import { statusPageInputSchema, statusPagePatchSchema, statusPageSchema } from '../../service/status-pages/schemas.ts';
import { route } from '../route.ts';

export const statusPageRoutes = [
  route({
    method: 'get',
    path: '/v1/status-pages',
    auth: 'key',
    id: 'listStatusPages',
    summary: 'Your public status pages',
    query: pageQuerySchema,
    response: pageSchema(statusPageSchema),
    handle: ({ service, tenant, query }) => pages.listStatusPages(service, tenant, query),
  }),
  route({
    method: 'post',
    path: '/v1/status-pages',
    auth: 'key',
    id: 'createStatusPage',
    summary: 'Publish the names, states, uptime and incident times of some monitors',
    body: statusPageInputSchema,
    response: statusPageSchema,
    status: 201,
    handle: ({ service, tenant, body }) => pages.createStatusPage(service, tenant, body),
  }),
  route({
    method: 'get',
    path: '/v1/status-pages/:id',
    auth: 'key',
    id: 'getStatusPage',
    summary: 'One status page',
    response: statusPageSchema,
    handle: ({ service, tenant, params }) => pages.getStatusPage(service, tenant, params.id),
  }),
  route({
    method: 'patch',
    path: '/v1/status-pages/:id',
    auth: 'key',
    id: 'updateStatusPage',
    summary: 'Change some keys of a status page; null returns one to its default',
    body: statusPagePatchSchema,
    response: statusPageSchema,
    handle: ({ service, tenant, params, body }) => pages.updateStatusPage(service, tenant, params.id, body),
  }),
  route({
    method: 'delete',
    path: '/v1/status-pages/:id',
    auth: 'key',
    id: 'deleteStatusPage',
    summary: 'Take a status page down, with its feed and badges',
    handle: ({ service, tenant, params }) => pages.deleteStatusPage(service, tenant, params.id),
  }),
];
