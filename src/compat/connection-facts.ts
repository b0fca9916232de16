import type { Snapshot } from '../drift/snapshot.ts';
import { OPENING_FINDINGS } from '../probe/findings/openings.ts';
import type { Evidence, Observation } from '../probe/observation.ts';
import type { OpeningOutcome } from '../probe/openings/opening.ts';
import { eraWorks } from '../probe/openings/try-openings.ts';
import type { Transport } from '../probe/vocabulary.ts';
import { openingsOf } from './clients/all.ts';
import type { ServerProfile } from './server-profile.ts';

/**
 * How a server behaves toward clients, apart from what it lists. It is small JSON that stays the same from check to
 * check, so a lock file can hold it. It holds facts and not verdicts, so that newer rules judge both sides alike.
 */
export interface ConnectionFacts extends Pick<Evidence, 'eras' | 'discover' | 'notificationStatus'> {
  transport: Transport;
  /** Ids, sorted. */
  findings: string[];
  /** The names of the tools beyond the first page, sorted. */
  laterPages: string[];
  /** The clients' openings that failed, by key. */
  failedOpenings: Record<string, OpeningOutcome['failure']>;
  /** Some openings were not tried, as when the server limits requests or sessions. */
  partial?: true;
}

/** What is assumed of a server of which only a snapshot is known. */
const FAULTLESS: ConnectionFacts = {
  transport: 'streamable-http',
  eras: { stateless: 'unsupported', handshake: 'works' },
  discover: 'unsupported',
  notificationStatus: 202,
  findings: [],
  laterPages: [],
  failedOpenings: {},
};

/** These come and go with the load on the server, or with the date. */
const TRANSIENT_FINDING = /^(slow-first-response|tls-.*|rate-limited|session-lost)$/;

/** These come from the last requests before the openings, which a server's limit may also have cut off. */
const OTHER_OFFER_FINDINGS = ['version-echoed', 'id-zero-refused', 'version-newer-than-offered'];

/** Null unless a thorough check read the tools and learned which eras the server speaks. */
export function connectionFactsOf({ result, evidence, list }: Observation): ConnectionFacts | null {
  if (!list || !result.transport) return null;
  const { eras, discover, notificationStatus, pages, openings = {} } = evidence;
  if (result.transport === 'streamable-http' && [eras.stateless, eras.handshake, discover].includes(null)) return null;
  const partial = Object.entries(openingsOf()).some(([key, opening]) => eraWorks(opening, evidence) && !openings[key]);
  const laterTools = pages.length > 1 ? list.read().slice(pages[0]) : [];
  return {
    transport: result.transport,
    eras,
    discover,
    notificationStatus,
    findings: result.findings.flatMap(({ id }) => (TRANSIENT_FINDING.test(id) ? [] : id)).sort(),
    laterPages: laterTools.map(({ name }) => name).sort(),
    failedOpenings: Object.fromEntries(
      Object.entries(openings).flatMap(([key, { failure }]) => (failure ? [[key, failure]] : [])),
    ),
    ...(partial && { partial }),
  };
}

/** The facts that do not depend on how many openings were tried. */
export function withoutOpenings(facts: ConnectionFacts): ConnectionFacts {
  const findings = facts.findings.filter((id) => !(id in OPENING_FINDINGS) && !OTHER_OFFER_FINDINGS.includes(id));
  return { ...facts, findings, failedOpenings: {}, partial: true };
}

/** The server as the rules would see it at a public URL, with no authorization in the way. */
export function profileOfSnapshot(snapshot: Snapshot, facts?: ConnectionFacts): ServerProfile {
  const {
    transport,
    findings,
    laterPages,
    failedOpenings,
    partial: _partial,
    ...evidence
  } = { ...FAULTLESS, ...facts };
  const outcomeOf = (key: string): OpeningOutcome => ({ failure: failedOpenings[key] ?? null, findings });
  const later = new Set(laterPages);
  const first = snapshot.tools.filter(({ name }) => !later.has(name));
  const rest = snapshot.tools.filter(({ name }) => later.has(name));
  return {
    result: {
      endpoint: 'https://server.example/mcp',
      status: 'up',
      transport,
      latencyMs: 0,
      protocolVersion: null,
      server: null,
      toolCount: snapshot.tools.length,
      auth: null,
      findings: findings.map((id) => ({ id })),
      error: null,
    },
    evidence: {
      ...evidence,
      handshake: null,
      greeting: null,
      eventStreamGated: false,
      instructions: snapshot.instructions ?? null,
      pages: rest.length > 0 ? [first.length, rest.length] : [first.length],
      redirects: [],
      addresses: [],
      oauth: null,
      openings: Object.fromEntries(Object.keys(openingsOf()).map((key) => [key, outcomeOf(key)])),
    },
    tools: [...first, ...rest],
  };
}
