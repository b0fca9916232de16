import { withBytePool } from '../context.ts';
import { type Prober, probeLocally } from './probe-locally.ts';
import type { LocationRequest, LocationResponse } from './protocol.ts';

/** Runs a check for the service. A location is stateless: what the next check needs is returned in the response. */
export async function handleLocationRequest(prober: Prober, request: LocationRequest): Promise<LocationResponse> {
  const { target, trusted, knownHash, withOlderList } = request;
  const { observation, offline } = await withBytePool(prober, (metered) => probeLocally(metered, target, trusted));
  const { result, list, snapshot, olderEra, olderList, evidence, retryAfterMs, memory } = observation;
  const sendsSnapshot = snapshot?.hash !== knownHash && (withOlderList || !olderEra);
  const sendsOlderTools = withOlderList && olderList?.hash !== list?.hash;
  return {
    result,
    list: list && { hash: list.hash, count: list.count },
    snapshot: snapshot && (sendsSnapshot ? snapshot.read() : 'omitted'),
    olderEra,
    olderList: olderList && { ...olderList, tools: sendsOlderTools ? olderList.read() : null },
    evidence,
    retryAfterMs,
    memory,
    offline,
  };
}
