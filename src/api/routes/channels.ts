import * as z from 'zod';
import { channelInputSchema } from '../../alerts/channel-types.ts';
import * as channels from '../../service/alerts/channels.ts';
import { deliverySchema, listDeliveries, resendDelivery } from '../../service/alerts/delivery-log.ts';
import { channelToConfirm, confirmChannel } from '../../service/alerts/email-confirmation.ts';
import { sentSchema } from '../../service/alerts/send-now.ts';
import { testChannel } from '../../service/alerts/test-channel.ts';
import { pageQuerySchema, pageSchema } from '../../service/paging.ts';
import { route } from '../route.ts';

const tokenQuerySchema = z.object({ token: z.string().default('').describe('From the link in the e-mail') });

/** `content` is fixed markup: nothing from a request may go in it. */
function confirmationPage(content: string, status = 200): Response {
  const head =
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark"><title>mcp-lookout</title>';
  return new Response(`<!doctype html><html lang="en">${head}<main><h1>Alerts by e-mail</h1>${content}</main></html>`, {
    status,
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': "default-src 'none'; form-action 'self'; frame-ancestors 'none'",
      'cache-control': 'no-store',
    },
  });
}

const CONFIRMED = '<p>Confirmed. Alerts will be sent to your address.</p>';

const invalidLinkPage = (): Response =>
  confirmationPage(
    '<p>This link is incomplete or out of date. Open the whole link from the latest e-mail, or ask whoever set up the alerts to send it again.</p>',
    404,
  );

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
  route({
    method: 'get',
    path: '/v1/channels/:id/confirm',
    auth: 'none',
    id: 'showChannelConfirmation',
    summary: 'The page that a confirmation e-mail links to',
    query: tokenQuerySchema,
    response: 'text/html',
    async handle({ service, params, query }) {
      const channel = await channelToConfirm(service, params.id, query.token);
      if (!channel) return invalidLinkPage();
      if (channel.status !== 'unconfirmed') return confirmationPage(CONFIRMED);
      // Mail scanners open every link, so opening this one confirms nothing.
      return confirmationPage('<form method="post"><button>Send alerts to my address</button></form>');
    },
  }),
  route({
    method: 'post',
    path: '/v1/channels/:id/confirm',
    auth: 'none',
    id: 'confirmChannel',
    summary: 'Confirm an e-mail address',
    query: tokenQuerySchema,
    response: 'text/html',
    async handle({ service, params, query }) {
      const channel = await channelToConfirm(service, params.id, query.token);
      if (!channel) return invalidLinkPage();
      await confirmChannel(service, channel);
      return confirmationPage(CONFIRMED);
    },
  }),
];
