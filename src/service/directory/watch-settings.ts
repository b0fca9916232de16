import * as z from 'zod';
import { monitorInputSchema } from '../../health/monitor-settings.ts';

export const WATCH_EVENTS = ['tools.changed', 'auth.changed', 'status.changed'] as const;

const { name, channels, drift_scope, webhook_url } = monitorInputSchema.shape;

/** In a change, null puts a key back to its default. */
export const watchSettingsSchema = z.strictObject({
  name: name.describe("The registry entry's name by default").nullish(),
  events: z.array(z.enum(WATCH_EVENTS)).min(1).max(10).describe('All by default').nullish(),
  drift_scope: drift_scope.nullish(),
  channels: channels.nullish(),
  webhook_url: webhook_url.describe('A webhook channel for this watch alone').nullish(),
});

export type WatchInput = z.output<typeof watchSettingsSchema>;

export interface WatchSettings {
  name: string;
  events: (typeof WATCH_EVENTS)[number][];
  drift_scope: NonNullable<WatchInput['drift_scope']>;
  /** Null for all the tenant's. */
  channels: string[] | null;
}

export function resolveWatchSettings(input: WatchInput, entryName: string): WatchSettings {
  return {
    name: input.name ?? entryName,
    events: WATCH_EVENTS.filter((type) => input.events?.includes(type) ?? true),
    drift_scope: input.drift_scope ?? 'schemas',
    channels: input.channels ?? null,
  };
}
