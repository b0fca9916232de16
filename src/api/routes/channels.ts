import { channelInputSchema } from '../../alerts/channel-types.ts';
import * as channels from '../../service/alerts/channels.ts';
import { deliverySchema, listDeliveries, resendDelivery } from '../../service/alerts/delivery-log.ts';
import { sentSchema } from '../../service/alerts/send-now.ts';
import { testChannel } from '../../service/alerts/test-channel.ts';
import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import { route } from '../route.ts';

export const channelRoutes = [
  route({
    method: 'get',
    path: '/v1/channels',
    auth: 'key',
    id: 'listChannels',
    summary: 'Where alerts go',
    query: pageQuerySchema,
    response: pageSchema(channels.channelSchema),
    handle: ({ service, tenant, query }) => channels.listChannels(service, tenant, query),
  }),
  route({
    method: 'post',
    path: '/v1/channels',
    auth: 'key',
    id: 'createChannel',
    summary: 'Add a channel',
    body: channelInputSchema,
    response: channels.channelSchema,
    status: 201,
    handle: ({ service, tenant, body }) => channels.createChannel(service, tenant, body),
  }),
  route({
    method: 'get',
    path: '/v1/channels/:id',
    auth: 'key',
    id: 'getChannel',
    summary: 'One channel',
    response: channels.channelSchema,
    handle: ({ service, tenant, params }) => channels.getChannel(service, tenant, params.id),
  }),
  route({
    method: 'patch',
    path: '/v1/channels/:id',
    auth: 'key',
    id: 'updateChannel',
    summary: 'Change some of the keys that POST /v1/channels takes; null removes one',
    body: channels.channelPatchSchema,
    response: channels.channelSchema,
    handle: ({ service, tenant, params, body }) => channels.updateChannel(service, tenant, params.id, body),
  }),
  route({
    method: 'delete',
    path: '/v1/channels/:id',
    auth: 'key',
    id: 'deleteChannel',
    summary: 'Delete a channel, with its delivery log and whatever it has not yet sent',
    handle: ({ service, tenant, params }) => channels.deleteChannel(service, tenant, params.id),
  }),
  route({
    method: 'post',
    path: '/v1/channels/:id/test',
    auth: 'key',
    id: 'testChannel',
    summary: 'Send a test message now',
    response: sentSchema,
    handle: ({ service, tenant, params }) => testChannel(service, tenant, params.id),
  }),
  route({
    method: 'get',
    path: '/v1/channels/:id/deliveries',
    auth: 'key',
    id: 'listDeliveries',
    summary: "A channel's delivery log, newest first",
    query: pageQuerySchema,
    response: pageSchema(deliverySchema),
    async handle({ service, tenant, params, query }) {
      const { id } = await channels.getChannel(service, tenant, params.id);
      return listDeliveries(service, tenant, { channelId: id }, query);
    },
  }),
  route({
    method: 'post',
    path: '/v1/channels/:id/deliveries/:delivery/resend',
    auth: 'key',
    id: 'resendDelivery',
    summary: 'Send a failed alert again, unless a later one has replaced it',
    response: deliverySchema,
    status: 202,
    handle: ({ service, tenant, params }) => resendDelivery(service, tenant, params.id, params.delivery),
  }),
];
