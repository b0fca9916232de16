import * as z from 'zod';
import { labelsSchema } from '../health/labels.ts';
import { monitorInputSchema } from '../health/monitor-settings.ts';
import { ALERT_KINDS } from './alert.ts';
import type { ChannelType } from './channel.ts';
import { discord } from './channels/discord.ts';
import { email } from './channels/email.ts';
import { ntfy } from './channels/ntfy.ts';
import { pagerduty } from './channels/pagerduty.ts';
import { slack } from './channels/slack.ts';
import { teams } from './channels/teams.ts';
import { telegram } from './channels/telegram.ts';
import { webhook } from './channels/webhook.ts';

const TYPES = { webhook, slack, discord, teams, telegram, ntfy, pagerduty, email };

export type ChannelTypeName = keyof typeof TYPES;
export const CHANNEL_TYPE_NAMES = Object.keys(TYPES) as [ChannelTypeName, ...ChannelTypeName[]];

/** The keys of one type's `address`. */
export type Address = Record<string, unknown>;

export function channelType(name: ChannelTypeName): ChannelType<Address> {
  return TYPES[name] as ChannelType<Address>;
}

const common = z.object({
  name: monitorInputSchema.shape.name.describe('What monitors call it in `channels`; the type by default'),
  kinds: z
    .array(z.enum(ALERT_KINDS))
    .min(1)
    .max(20)
    .optional()
    .describe('Which alerts it gets; all by default, and outage alone for PagerDuty'),
  match: labelsSchema.optional().describe('Picks the monitors that have all of these labels'),
});

export type ChannelInput = z.infer<typeof common> & { type: ChannelTypeName } & Address;

const variants = CHANNEL_TYPE_NAMES.map((type) =>
  z.strictObject({ type: z.literal(type), ...common.shape, ...channelType(type).address.shape }),
);

/** A channel as its owner writes it. */
export const channelInputSchema = z.discriminatedUnion('type', variants as [(typeof variants)[0]], {
  error: `must be one of ${CHANNEL_TYPE_NAMES.join(', ')}`,
}) as z.ZodType<ChannelInput>;
