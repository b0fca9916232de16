import { isObject, type JsonObject, jsonEqual } from '../base/json.ts';
import { mapSteps, runYielding, type Steps } from '../base/steps.ts';
import { hashToolsSteps, type Tool } from '../drift/tool-list.ts';
import { finding } from './findings/catalogue.ts';
import type { CachedList } from './memory.ts';
import { countOf, entriesOf, type Page, readPages, toCachedPages } from './pages.ts';
import { type Listing, type ProbeState, readServerInfo } from './probe-state.ts';
import type { Finding } from './result.ts';
import { lintToolsSteps, type ToolAnalysis, toolFindings } from './tool-lint.ts';
import type { RpcResponse, Session } from './transports/channel.ts';
import { type Era, eraOf } from './vocabulary.ts';

// Reads the tool list and judges it.

export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';

const toolsOf = (pages: Page[]): Tool[] => entriesOf('tools', pages) as Tool[];

function cacheKey(state: ProbeState): string {
  const { expectedTools } = state.settings;
  return expectedTools?.length ? state.sha256(JSON.stringify(expectedTools)) : '';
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
  const tools = toolsOf(pages);
  const names = new Set(tools.map((tool) => tool.name));
  const { hash, faults } = yield* analyseToolsSteps(state, tools);
  const meta = results[0]?._meta;
  return {
    key: cacheKey(state),
    pages: toCachedPages(pages),
    hash,
    findings: [...envelopeFindings(results, era), ...toolFindings(faults, era)],
    missing: (state.settings.expectedTools ?? []).filter((name) => !names.has(name)),
    server: readServerInfo(isObject(meta) ? meta[SERVER_INFO_KEY] : undefined),
  };
}

/** `first` is the reply to the first request, if that was sent already. An unchanged list is not analysed again. */
export async function readListing(state: ProbeState, session: Session, first?: RpcResponse): Promise<Listing> {
  const pages = await readPages(state, session, 'tools', first);
  const era = eraOf(session.revision);
  const known = state.memory?.lists[era];
  const isUnchanged =
    known?.key === cacheKey(state) &&
    known.pages.length === pages.length &&
    pages.every((page, index) => page.digest === known.pages[index]?.digest);
  const cached = isUnchanged
    ? known
    : await state.deadline.pauseDuring(runYielding(analyseListSteps(state, pages, era)));
  return { cached, list: { hash: cached.hash, count: countOf(pages), read: () => toolsOf(pages) } };
}
