import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { assertReachable, type Guard } from '../../net/guard.ts';
import { parseEndpoint, parseHeaders } from '../../probe/endpoint.ts';
import type { Observation, ProbeTarget } from '../../probe/observation.ts';
import { probe } from '../../probe/probe.ts';
import { type Caller, guardFor, probeContextFor, type Service } from '../context.ts';
import { loadOptouts, withoutOptoutFailures } from '../directory/optouts.ts';
import { ServiceError } from '../errors.ts';
import { assertOnline } from '../monitors/watchdog.ts';
import { wasRefusedOutright } from '../observations.ts';
import { withQuota } from '../quota.ts';
import { withSlot } from '../slots.ts';

/** Lets a parser that throws `InputError` serve as a schema's transform, so that its error names the field. */
function parsedBy<Input, Output>(parse: (input: Input) => Output): (input: Input, context: z.RefinementCtx) => Output {
  return (input, context) => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };
}

export const endpointUrlSchema = z
  .string()
  .describe("The MCP endpoint's URL, such as https://mcp.example.com/mcp")
  .transform(parsedBy(parseEndpoint));

export const requestHeadersSchema = z
  .record(z.string().max(256), z.string().max(8192))
  .refine((headers) => Object.keys(headers).length <= 30, 'holds more than 30 headers')
  .transform(parsedBy(parseHeaders));

interface CallerProbe {
  observation: Observation;
  /** The probe reached an address that an untrusted caller may not reach. */
  usedPrivateNetwork: boolean;
}

/** One probe that a caller asked for: behind the address guard (which prevents SSRF), counted against the quota, not stored. */
export async function probeForCaller(service: Service, caller: Caller, target: ProbeTarget): Promise<CallerProbe> {
  const callerGuard = guardFor(service, caller.tenant);
  const hasOptedOut = caller.tenant ? null : await loadOptouts(service);
  const untrustedGuard = guardFor(service, null);
  let usedPrivateNetwork = false;
  let metOptout = false;
  const guard: Guard = (url, address) => {
    if (hasOptedOut?.(url)) {
      metOptout = true;
      return "the host's owner has opted out of checks without a key";
    }
    const refusal = callerGuard(url, address);
    usedPrivateNetwork ||= refusal === null && untrustedGuard(url, address) !== null;
    return refusal;
  };
  const url = parseEndpoint(target.url);
  assertReachable(guard, url);

  const observation = await withQuota(service, caller, async () => {
    const observed = await withSlot(service, caller.tenant, url, (admitted) =>
      probe(target, { ...probeContextFor(admitted, caller.tenant), guard }),
    );
    // A blocked check costs no quota, but only if nothing was sent before it.
    if (wasRefusedOutright(observed)) assertNotBlocked(observed);
    await assertOnline(service, observed);
    return observed;
  });
  assertNotBlocked(observation);
  return { observation: metOptout ? withoutOptoutFailures(observation) : observation, usedPrivateNetwork };
}

function assertNotBlocked({ result: { error } }: Observation): void {
  if (error?.code === 'blocked_target') throw new ServiceError('blocked_target', error.message);
}
