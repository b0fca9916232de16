import type { AlertKind } from '../../../alerts/alert.ts';
import type { ChannelTypeName } from '../../../alerts/channel-types.ts';

interface Wording {
  label: string;
  summary: string;
  /** A label and an example for each key of the address. The type's own schema says which exist and are required. */
  fields: Record<string, [label: string, example?: string]>;
}

export const TYPE_WORDING: Record<ChannelTypeName, Wording> = {
  slack: {
    label: 'Slack',
    summary: 'An incoming webhook',
    fields: { url: ['Webhook URL', 'https://hooks.slack.com/services/…'] },
  },
  discord: {
    label: 'Discord',
    summary: "A channel's webhook",
    fields: { url: ['Webhook URL', 'https://discord.com/api/webhooks/…'] },
  },
  teams: { label: 'Microsoft Teams', summary: 'A workflow webhook', fields: { url: ['Webhook URL'] } },
  telegram: {
    label: 'Telegram',
    summary: 'Through your own bot',
    fields: { token: ['Bot token', '123456:ABC-DEF'], chat_id: ['Chat id', '@channelname'], url: ['Server'] },
  },
  email: {
    label: 'E-mail',
    summary: 'To one address',
    fields: {
      to: ['Send to', 'ops@example.com'],
      from: ['Sender'],
      url: ['Mail relay', 'smtp://user:password@host:587'],
    },
  },
  ntfy: {
    label: 'ntfy',
    summary: 'Push to a phone',
    fields: { topic: ['Topic'], token: ['Access token', 'tk_…'], url: ['Server'] },
  },
  pagerduty: {
    label: 'PagerDuty',
    summary: 'Page whoever is on call',
    fields: { routing_key: ['Integration key'], url: ['Events API'] },
  },
  webhook: {
    label: 'Webhook',
    summary: 'Signed JSON to any URL',
    fields: { url: ['URL', 'https://hooks.example.com/mcp'], secret: ['Signing secret'] },
  },
};

export const KIND_WORDING: Record<AlertKind, string> = {
  outage: 'Outages',
  drift: 'Drift',
  blind: 'Blind spots',
  slow: 'Slow servers',
  unstable: 'Unstable servers',
  certificate: 'Expiring certificates',
};
