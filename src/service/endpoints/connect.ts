import * as z from 'zod';
import { openingsOf } from '../../compat/clients/all.ts';
import type { ConnectResult } from '../../compat/result.ts';
import { profileOf } from '../../compat/server-profile.ts';
import { connectResult } from '../../compat/verdicts.ts';
import { CLIENT_IDS, type ClientId } from '../../compat/vocabulary.ts';
import type { Observation } from '../../probe/observation.ts';
import { type Caller, isTrusted, type Service, serviceForMonitor, withBytePool } from '../context.ts';
import { findMonitorOf, probeAsMonitor } from './monitored.ts';
import { endpointUrlSchema, probeForCaller } from './target.ts';

export const connectInputSchema = z.strictObject({
  url: endpointUrlSchema,
  client: z.enum(CLIENT_IDS).optional().describe('Judge for this client alone'),
  include_tools: z.boolean().optional().describe('Also return the tool definitions'),
});

type ConnectInput = z.output<typeof connectInputSchema>;

const clientsOf = ({ client }: ConnectInput): ClientId[] | undefined => client && [client];

function judge(observation: Observation, input: ConnectInput, anonymous?: Observation): Promise<ConnectResult> {
  const options = { clients: clientsOf(input), include_tools: input.include_tools };
  return connectResult(observation, input.url, options, anonymous && { anonymous: profileOf(anonymous, input.url) });
}

/** One thorough check without credentials, judged for each client. It counts against the quota and is not stored. */
export function connectWithRedirects(
  service: Service,
  caller: Caller,
  input: ConnectInput,
): Promise<{ result: ConnectResult; redirects: Observation['evidence']['redirects'] }> {
  return withBytePool(service, async (metered) => {
    const target = {
      url: input.url.href,
      thorough: true,
      openings: openingsOf(clientsOf(input)),
      errorDetail: isTrusted(caller.tenant),
    };
    const { observation } = await probeForCaller(metered, caller, target);
    return { result: await judge(observation, input), redirects: observation.evidence.redirects };
  });
}

/** The same, but with the monitor's credentials if the caller monitors the URL. */
export async function connectEndpoint(service: Service, caller: Caller, input: ConnectInput): Promise<ConnectResult> {
  const { tenant } = caller;
  const monitor = await findMonitorOf(service, tenant, input.url);
  if (!monitor || !tenant) return (await connectWithRedirects(service, caller, input)).result;
  return withBytePool(serviceForMonitor(service, tenant, input.url), async (metered) => {
    const seen = await probeAsMonitor(metered, { ...caller, tenant }, monitor, openingsOf(clientsOf(input)));
    return judge(seen.observation, input, seen.anonymous);
  });
}
