import type { Child } from 'hono/jsx';
import { channelToConfirm, confirmChannel } from '../../../service/alerts/email-confirmation.ts';
import { Empty } from '../../components/blocks.tsx';
import { Form } from '../../components/form.tsx';
import { pageRoute, type View } from '../../page-route.ts';

// The page that a confirmation e-mail links to. Its reader needs no key, and is shown nothing that the tenant wrote.

const path = '/v1/channels/:id/confirm';

function messageView(title: string, text: string, more?: Child): View {
  const body = (
    <Empty title={title} level="h1" eyebrow="Alerts by e-mail">
      <p>{text}</p>
      {more}
    </Empty>
  );
  return { title, body };
}

const confirmedView = (): View =>
  messageView('Your address is confirmed', 'Alerts will be sent to it. You can close this page.');

const invalidLinkView = (): View => ({
  ...messageView(
    'This link is incomplete or out of date',
    'Open the whole link from the latest e-mail, or ask whoever set up the alerts to send it again.',
  ),
  status: 404,
});

export const confirmAddressPages = [
  pageRoute({
    path,
    access: 'public',
    async handle({ service, params, query: { token = '' } }) {
      const channel = await channelToConfirm(service, params.id, token);
      if (!channel) return invalidLinkView();
      if (channel.status !== 'unconfirmed') return confirmedView();
      // Mail scanners open every link, so opening this one confirms nothing.
      return messageView(
        'Confirm your address',
        'Someone asked for alerts about MCP servers to be sent to your address. If you do not want them, close this page.',
        <Form action={`/v1/channels/${channel.id}/confirm?${new URLSearchParams({ token })}`}>
          <button type="submit" class="button primary">
            Send alerts to my address
          </button>
        </Form>,
      );
    },
  }),
  pageRoute({
    method: 'post',
    path,
    access: 'public',
    ignoresSession: true,
    async handle({ service, params, query: { token = '' } }) {
      const channel = await channelToConfirm(service, params.id, token);
      if (!channel) return invalidLinkView();
      await confirmChannel(service, channel);
      return confirmedView();
    },
  }),
];
