import type { ToolList } from '../../probe/observation.ts';
import { withBytePool } from '../context.ts';
import { type Prober, probeHere } from './probe-here.ts';
import type { Answer, Question, SentList } from './protocol.ts';

/** A location's whole job. It keeps nothing: what one check learns for the next travels with the answer. */
export async function answerQuestion(prober: Prober, question: Question): Promise<Answer> {
  const { target, trusted, knownHash, withOlderList } = question;
  const { observation, offline } = await withBytePool(prober, (metered) => probeHere(metered, target, trusted));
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
