import type { Steps } from '../base/steps.ts';
import type { Tool } from '../drift/tool-list.ts';
import type { FindingId } from '../probe/findings/catalogue.ts';
import { OPENING_FINDINGS } from '../probe/findings/openings.ts';
import type { OpeningOutcome } from '../probe/openings/opening.ts';
import type { Era } from '../probe/vocabulary.ts';
import { openingKey } from './openings.ts';
import type { ServerProfile } from './server-profile.ts';
import { searchToolsSteps, type ToolTest } from './tool-search.ts';
import type { AuthRoute, ClientId } from './vocabulary.ts';

/** The features of a client that decide what it sees of a server. */
export interface ClientTraits {
  id: ClientId;
  /** Its use of 2026-07-28. */
  stateless: 'preferred' | 'opt-in' | 'no' | 'unknown';
  /** It asks for one page, so it never meets what is wrong with the others. */
  firstPageOnly?: boolean;
  /** It stays connected even if `initialize` returns a revision that it does not know. */
  acceptsAnyRevision?: boolean;
  /** Null without an OAuth flow. `cimd` lists the token endpoint methods of which it needs one, if it needs any. */
  oauth: { cimd: boolean | readonly string[] } | null;
}

/** A server as one client meets it. */
export interface ClientView extends Pick<ServerProfile, 'result' | 'evidence' | 'hasQuery'> {
  client: ClientTraits;
  era: Era;
  /** What the setup snippet calls the server. Clients put it before tool names, so it counts toward their limits. */
  label: string;
  route: AuthRoute | null;
  /** How the server met what this client sends. Undefined if that was not tried. */
  opening: OpeningOutcome | undefined;
  /** The whole list in this era; empty if it was not read. */
  listed: readonly Tool[];
  /** The part of it that the client asks for. */
  tools: readonly Tool[];
  /** The number of tools on each page. */
  pages: readonly number[];
  /** The members of `tools` that have the problem that `test` looks for. */
  failing(test: ToolTest): Tool[];
  has(finding: FindingId): boolean;
}

const MAX_LABEL_LENGTH = 20;

/** Letters, digits and inner hyphens: a name that every client takes, and that no shell or format reads as syntax. */
function labelOf({ result }: ServerProfile): string {
  const host = new URL(result.endpoint).hostname.replace(/^(mcp|api|www)\.|\.\w+$/g, '');
  const slugs = [result.server?.name ?? '', /^[a-z]/.test(host) ? host : ''].map((text) =>
    text
      .normalize('NFKD')
      .toLowerCase()
      .replace(/\p{M}/gu, '')
      .replace(/[^a-z\d]+/g, '-')
      .replace(/^[^a-z]+/, '')
      .slice(0, MAX_LABEL_LENGTH)
      .replace(/-$/, ''),
  );
  return slugs.find(Boolean) ?? 'server';
}

function routeOf({ result: { status, auth }, evidence }: ServerProfile, { oauth }: ClientTraits): AuthRoute | null {
  if (status !== 'auth_required') return status === 'up' || status === 'degraded' ? 'none' : null;
  if (!oauth || auth?.method !== 'oauth') return 'token';
  const methods = evidence.oauth?.server?.body.token_endpoint_auth_methods_supported;
  const takesDocument =
    typeof oauth.cimd === 'boolean'
      ? oauth.cimd
      : Array.isArray(methods) && oauth.cimd.some((method) => methods.includes(method));
  if (takesDocument && auth.registration.includes('cimd')) return 'cimd';
  return auth.registration.includes('dcr') ? 'dcr' : 'client_id';
}

/** A server that requires authorization does not show its transport, which then has to be guessed. */
export function usesLegacySse({ result, evidence }: ClientView): boolean {
  return result.transport ? result.transport === 'sse' : evidence.eventStreamGated || /\/sse\/?$/.test(result.endpoint);
}

/** Whether a client that asks with `server/discover` would go on in 2026-07-28. */
function offersStateless({ evidence: { discover, eras } }: Pick<ServerProfile, 'evidence'>): boolean {
  return discover === null ? eras.stateless === 'works' : discover === 'works';
}

/** The era that a client ends up in, set up as its snippet says. */
export function eraOf(profile: ServerProfile, { id, stateless }: ClientTraits): Era {
  const { eras, openings } = profile.evidence;
  const hasHandshake = eras.handshake === 'works';
  const fallsBack = hasHandshake && openings?.[openingKey(id, 'stateless')]?.failure?.step === 'server/discover';
  const triesStateless = stateless === 'preferred' || (stateless === 'opt-in' && !hasHandshake);
  return triesStateless && offersStateless(profile) && !fallsBack ? 'stateless' : 'handshake';
}

/** The findings that are about one era's list. */
const LIST_FINDINGS: readonly FindingId[] = ['cursor-null', 'cursor-loop', 'list-meta-invalid'];

/** The findings that are about how replies come. A server may answer each era, or each client, in another way. */
const SESSION_FINDINGS: readonly string[] = [
  ...([
    'wrong-content-type',
    'content-type-repeated',
    'reply-with-202',
    'reply-extra-members',
    'reply-byte-order-mark',
    'reply-batched',
    'stream-message-wrapped',
    'initialized-rejected',
  ] satisfies FindingId[]),
  ...Object.keys(OPENING_FINDINGS),
];

type ListView = NonNullable<ServerProfile['older']>;

/** A server may list other tools to a client that offers other capabilities. */
function listFor(list: ListView, { otherTools = [], missingTools = [] }: Partial<OpeningOutcome> = {}): ListView {
  if (otherTools.length + missingTools.length === 0) return list;
  const replaced = new Set([...missingTools, ...otherTools.map(({ name }) => name)]);
  const [pageSize = list.tools.length, ...laterSizes] = list.pages;
  const first = [...list.tools.slice(0, pageSize).filter(({ name }) => !replaced.has(name)), ...otherTools];
  return { ...list, tools: [...first, ...list.tools.slice(pageSize)], pages: [first.length, ...laterSizes] };
}

/** Returns a function that makes each client's view of one server. The tool tests run once, for all views. */
export function* viewSteps(
  profile: ServerProfile,
  tests: readonly ToolTest[],
): Steps<(client: ClientTraits, era: Era) => ClientView> {
  const { result, evidence, older, hasQuery } = profile;
  const label = labelOf(profile);
  const findings = result.findings.map(({ id }) => id);
  const newer = { tools: profile.tools ?? [], pages: evidence.pages, findings };
  const otherTools = Object.values(evidence.openings ?? {}).flatMap((outcome) => outcome.otherTools ?? []);
  const failingTools = yield* searchToolsSteps(
    new Set([...newer.tools, ...(older?.tools ?? []), ...otherTools]),
    tests,
  );
  return (client, era) => {
    const opening = evidence.openings?.[openingKey(client.id, era)];
    const list = listFor(era === 'handshake' && older ? older : newer, opening);
    const { tools: listed, pages } = list;
    const tools = client.firstPageOnly && pages.length > 1 ? listed.slice(0, pages[0]) : listed;
    return {
      result,
      evidence,
      hasQuery,
      client,
      era,
      label,
      route: routeOf(profile.anonymous ?? profile, client),
      opening,
      listed,
      tools,
      pages,
      failing(test) {
        const failing = failingTools.get(test);
        return failing?.size ? tools.filter((tool) => failing.has(tool)) : [];
      },
      has(id) {
        if (opening && SESSION_FINDINGS.includes(id)) return opening.findings.includes(id);
        return (LIST_FINDINGS.includes(id) ? list.findings : findings).includes(id);
      },
    };
  };
}
