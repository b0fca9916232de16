import type { Steps } from '../base/steps.ts';
import type { ClientChange } from '../drift/model/drift.ts';
import type { Snapshot } from '../drift/snapshot.ts';
import { type ConnectionFacts, profileOfSnapshot, withoutOpenings } from './connection-facts.ts';
import { applyRulesSteps, hasPrimarySource, isFatal, type Judgement, type Ranked, verdictOf } from './verdicts.ts';
import { CLIENT_IDS } from './vocabulary.ts';

/** Which tools lie past a limit on their number depends on the order of the list, and a snapshot keeps no order. */
const COUNT_TOPIC = 'count';

/** What is only reported of a client is too uncertain to fail a gate or to page someone. */
const costsTools = ({ reason }: Ranked): boolean =>
  hasPrimarySource(reason) && (isFatal(reason) || reason.effect === 'tool');

/** A rule that held before is new again if it now takes a tool that the client could use. */
function newCosts(before: Judgement, after: Judgement): Ranked[] {
  if (verdictOf(before) === 'fails') return [];
  const lost = new Set(before.ranked.filter(costsTools).flatMap(({ tools }) => tools));
  const usable = new Set(before.view.listed.flatMap(({ name }) => (lost.has(name) ? [] : name)));
  const held = new Set(before.ranked.map(({ reason, topic }) => `${reason.rule} ${topic}`));
  return after.ranked.filter(costsTools).filter(({ reason, topic, tools }) => {
    if (!held.has(`${reason.rule} ${topic}`)) return true;
    return topic !== COUNT_TOPIC && tools.some((name) => usable.has(name));
  });
}

export interface FactsOfBoth {
  before: ConnectionFacts;
  after: ConnectionFacts;
}

/** The clients that a change costs the server or some of its tools. */
export function* clientChangesSteps(before: Snapshot, after: Snapshot, facts?: FactsOfBoth): Steps<ClientChange[]> {
  // An opening that was not tried before may have failed all along.
  const factsNow = facts?.before.partial ? withoutOpenings(facts.after) : facts?.after;
  const now = yield* applyRulesSteps(profileOfSnapshot(after, factsNow), CLIENT_IDS);
  const troubled = now.filter(({ ranked }) => ranked.some(costsTools));
  if (troubled.length === 0) return [];
  const ids = troubled.map(({ client }) => client.id);
  const earlier = yield* applyRulesSteps(profileOfSnapshot(before, facts?.before), ids);
  return troubled.flatMap((judgement, index) => {
    const old = earlier[index] as Judgement;
    const reasons = newCosts(old, judgement).map(({ reason }) => reason);
    const { id, name } = judgement.client;
    return reasons.length > 0 ? { id, name, before: verdictOf(old), after: verdictOf(judgement), reasons } : [];
  });
}
