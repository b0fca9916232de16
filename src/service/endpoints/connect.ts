import * as z from 'zod';
import { openingsOf } from '../../compat/clients/all.ts';
import type { ConnectResult } from '../../compat/result.ts';
import { connectResult } from '../../compat/verdicts.ts';
import { CLIENT_IDS } from '../../compat/vocabulary.ts';
import { type Caller, type Service, withBytePool } from '../context.ts';
import { endpointUrlSchema, probeForCaller } from './target.ts';

export const connectInputSchema = z.strictObject({
  url: endpointUrlSchema,
  client: z.enum(CLIENT_IDS).optional().describe('Judge for this client alone'),
  include_tools: z.boolean().optional().describe('Also return the tool definitions'),
});

/** One thorough check without credentials, judged for each client. It counts against the quota and is not stored. */
export function connectEndpoint(
  service: Service,
  caller: Caller,
  { url, client, include_tools }: z.output<typeof connectInputSchema>,
): Promise<ConnectResult> {
  return withBytePool(service, async (metered) => {
    const { observation } = await probeForCaller(metered, caller, {
      url: url.href,
      thorough: true,
      openings: openingsOf(client && [client]),
    });
    return connectResult(observation, url, { clients: client && [client], include_tools });
  });
}
