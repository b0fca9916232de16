import { isObject, type JsonObject, jsonEqual } from '../base/json.ts';
import { mapSteps, runYielding, type Steps } from '../base/steps.ts';
import { exceedsBytes } from '../base/text.ts';
import { hashToolsSteps, isTool, type Tool } from '../drift/tool-list.ts';
import { limitExceeded } from '../net/errors.ts';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../net/identity.ts';
import { Failure, Refusal } from './failure.ts';
import { finding } from './findings/catalogue.ts';
import { MAX_PAGES, MAX_TOOL_BYTES, MAX_TOOLS } from './limits.ts';
import type { CachedList, CachedPage } from './memory.ts';
import { type Listing, type ProbeState, readServerInfo } from './probe-state.ts';
import { finalFailure } from './refusals.ts';
import type { Finding } from './result.ts';
import { lintToolsSteps, type ToolAnalysis, toolFindings } from './tool-lint.ts';
import type { Channel, RpcRequest, RpcResponse } from './transports/channel.ts';
import { type Era, STATELESS_REVISION } from './vocabulary.ts';

export const CLIENT_INFO = { name: PRODUCT_NAME, version: PRODUCT_VERSION };
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';
export const STATELESS_META = {
  'io.modelcontextprotocol/protocolVersion': STATELESS_REVISION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
};

interface Page extends CachedPage {
  response: RpcResponse;
}

const eraOf = (revision: string): Era => (revision === STATELESS_REVISION ? 'stateless' : 'handshake');
const toolsOf = (page: Page): Tool[] => page.response.result().tools as Tool[];

function cacheKey(state: ProbeState): string {
  const { expectedTools } = state.settings;
  return expectedTools?.length ? state.sha256(JSON.stringify(expectedTools)) : '';
}

function knownList(state: ProbeState, revision: string): CachedList | undefined {
  return state.memory?.lists[eraOf(revision)];
}

export function listRequest(
  state: ProbeState,
  revision: string,
  pageIndex = 0,
  cursor: string | null = null,
): RpcRequest {
  // Like the official clients, it sends no empty `params`, which some servers refuse.
  const base = revision === STATELESS_REVISION ? { _meta: STATELESS_META } : undefined;
  const params = cursor === null ? base : { ...base, cursor };
  return { method: 'tools/list', params, revision, knownDigest: knownList(state, revision)?.pages[pageIndex]?.digest };
}

const isOversized = (tool: Tool): boolean => exceedsBytes(JSON.stringify(tool), MAX_TOOL_BYTES);

async function readPage(state: ProbeState, response: RpcResponse, known: CachedPage | undefined): Promise<Page> {
  if (known?.digest === response.digest) return { ...known, response };
  const { tools, nextCursor = null } = response.result();
  if (!Array.isArray(tools) || !tools.every(isTool) || (nextCursor !== null && typeof nextCursor !== 'string')) {
    throw new Failure('mcp_protocol_error', 'The tool list is malformed.');
  }
  if (state.json.largestToolLength * 3 > MAX_TOOL_BYTES && tools.length <= MAX_TOOLS) {
    const oversized = await state.deadline.pauseDuring(runYielding(mapSteps(tools, isOversized)));
    if (oversized.includes(true)) throw limitExceeded('1 MiB a tool');
  }
  return { digest: response.digest, next: nextCursor, count: tools.length, response };
}

/** Whether the page after an empty cursor shows that the cursor was meant as the end. */
function repeatsList(pages: Page[], page: Page): boolean {
  if (page.count === 0) return page.next === '';
  const seen = new Set(pages.flatMap(toolsOf).map((tool) => tool.name));
  return toolsOf(page).every((tool) => seen.has(tool.name));
}

async function readPages(state: ProbeState, channel: Channel, revision: string, first: RpcResponse): Promise<Page[]> {
  const known = knownList(state, revision)?.pages;
  const pages: Page[] = [];
  const cursors = new Set<string>();
  const counts: number[] = [];
  if (state.era === eraOf(revision)) state.evidence.pages = counts;
  let total = 0;
  for (let page = await readPage(state, first, known?.[0]); ; ) {
    pages.push(page);
    counts.push(page.count);
    total += page.count;
    if (total > MAX_TOOLS) throw limitExceeded('5,000 tools');
    const cursor = page.next;
    if (cursor === null) break;
    if (cursors.has(cursor))
      throw new Failure('mcp_protocol_error', 'The tool list never ends: a cursor repeats.', {
        finding: 'cursor-loop',
      });
    if (pages.length === MAX_PAGES) throw limitExceeded(`${MAX_PAGES} pages`);
    cursors.add(cursor);
    try {
      const response = await channel.request(listRequest(state, revision, pages.length, cursor));
      page = await readPage(state, response, known?.[pages.length]);
      if (cursor !== '' || !repeatsList(pages, page)) continue;
      state.addFinding('cursor-empty-loop');
    } catch (error) {
      const rejectsCursor = error instanceof Refusal && error.rpc?.code === -32602 && !finalFailure(error);
      if (cursor !== '' || !rejectsCursor) throw error;
      state.addFinding('cursor-empty-refused');
    }
    break;
  }
  return pages;
}

function envelopeFindings(results: JsonObject[], era: Era): Finding[] {
  const findings: Finding[] = [];
  const isComplete = ({ resultType, ttlMs, cacheScope }: JsonObject): boolean =>
    resultType === 'complete' &&
    Number.isInteger(ttlMs) &&
    (ttlMs as number) >= 0 &&
    (cacheScope === 'public' || cacheScope === 'private');
  if (era === 'stateless' && !results.every(isComplete)) findings.push(finding('modern-result-invalid'));
  if (!results.every(({ _meta = {} }) => isObject(_meta))) findings.push(finding('list-meta-invalid'));
  if (results.at(-1)?.nextCursor === null) findings.push(finding('cursor-null'));
  if (results.slice(1).some(({ tools }) => (tools as Tool[]).length > 0))
    findings.push(finding('tools-beyond-first-page'));
  return findings;
}

/** Most servers return the same list in both eras, and comparing two lists costs far less than analysing the second. */
function* analyseToolsSteps(state: ProbeState, tools: Tool[]): Steps<ToolAnalysis> {
  const known = state.toolAnalysis;
  if (known?.tools.length === tools.length) {
    const alike = yield* mapSteps(tools.keys(), (index) => jsonEqual(tools[index], known.tools[index]));
    if (alike.every(Boolean)) return known;
  }
  state.toolAnalysis = {
    tools,
    hash: yield* hashToolsSteps(tools, state.sha256),
    faults: yield* lintToolsSteps(tools),
  };
  return state.toolAnalysis;
}

function* analyseListSteps(state: ProbeState, pages: Page[], era: Era): Steps<CachedList> {
  const results = pages.map((page) => page.response.result());
  const tools = pages.flatMap(toolsOf);
  const names = new Set(tools.map((tool) => tool.name));
  const { hash, faults } = yield* analyseToolsSteps(state, tools);
  const meta = results[0]?._meta;
  return {
    key: cacheKey(state),
    pages: pages.map(({ digest, next, count }) => ({ digest, next, count })),
    hash,
    findings: [...envelopeFindings(results, era), ...toolFindings(faults, era)],
    missing: (state.settings.expectedTools ?? []).filter((name) => !names.has(name)),
    server: readServerInfo(isObject(meta) ? meta[SERVER_INFO_KEY] : undefined),
  };
}

/** Reads the remaining pages of a list. Pages that are unchanged since the last check are not parsed. */
export async function readListing(
  state: ProbeState,
  channel: Channel,
  revision: string,
  first: RpcResponse,
): Promise<Listing> {
  const pages = await readPages(state, channel, revision, first);
  const known = knownList(state, revision);
  const isUnchanged =
    known?.key === cacheKey(state) &&
    known.pages.length === pages.length &&
    pages.every((page, index) => page.digest === known.pages[index]?.digest);
  const cached = isUnchanged
    ? known
    : await state.deadline.pauseDuring(runYielding(analyseListSteps(state, pages, eraOf(revision))));
  const count = pages.reduce((sum, page) => sum + page.count, 0);
  return { cached, list: { hash: cached.hash, count, read: () => pages.flatMap(toolsOf) } };
}
