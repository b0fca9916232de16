import type { ToolList } from '../../probe/observation.ts';
import { withBytePool } from '../context.ts';
import { type Prober, probeLocally } from './probe-locally.ts';
import type { LocationRequest, LocationResponse, SentList } from './protocol.ts';

/** Runs a check for the service. A location is stateless: what the next check needs is returned in the response. */
export async function handleLocationRequest(prober: Prober, request: LocationRequest): Promise<LocationResponse> {
  const { target, trusted, knownHash, withOlderList } = request;
  const { observation, offline } = await withBytePool(prober, (metered) => probeLocally(metered, target, trusted));
  const { result, list, olderEra, olderList, evidence, retryAfterMs, memory } = observation;

  function send({ hash, count, read }: ToolList, isOlder: boolean): SentList {
    const wanted = hash !== knownHash && (withOlderList || !isOlder);
    return { hash, count, tools: wanted ? read() : null };
  }

  return {
    result,
    list: list && send(list, olderEra),
    olderEra,
    olderList: olderList && { ...send(olderList, true), pages: olderList.pages, findings: olderList.findings },
    evidence,
    retryAfterMs,
    memory,
    offline,
  };
}
