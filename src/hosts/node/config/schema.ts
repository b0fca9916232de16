import * as z from 'zod';
import { channelInputSchema } from '../../../alerts/channel-types.ts';
import { monitorInputSchema } from '../../../health/monitor-settings.ts';
import { locationSchema } from '../../../service/locations/schema.ts';
import { planTableSchema } from '../../../service/plan-table.ts';
import { statusPageInputSchema } from '../../../service/status-pages/schemas.ts';

/** `mcp-lookout.yaml`. A further section needs a key here, and a step in `applyConfig`. */
export const configSchema = z
  .strictObject({
    defaults: monitorInputSchema.omit({ url: true, name: true }).describe('Settings for every monitor that gives none'),
    monitors: z.array(monitorInputSchema).describe('The servers to watch, matched by name'),
    channels: z.array(channelInputSchema).describe('Where alerts go, matched by name'),
    status_pages: z.array(statusPageInputSchema).describe('Public pages, matched by slug'),
    locations: z.array(locationSchema).describe('Other places to check from, for the `locations` of monitors'),
    plans: planTableSchema.describe('Changes to the table of plans; a new name starts from free'),
  })
  .partial();

export type ConfigSections = z.infer<typeof configSchema>;
