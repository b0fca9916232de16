import { isObject, type JsonObject, jsonEqual } from '../base/json.ts';
import { mapSteps, runYielding, type Steps } from '../base/steps.ts';
import { exceedsBytes } from '../base/text.ts';
import { hashToolsSteps, isTool, type Tool } from '../drift/tool-list.ts';
import { limitExceeded } from '../net/errors.ts';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../net/identity.ts';
import { Failure, Refusal } from './failure.ts';
import { finding } from './findings/catalogue.ts';
import { MAX_PAGES, MAX_TOOL_BYTES, MAX_TOOLS } from './limits.ts';
import type { ListMemo, PageMemo } from './memory.ts';
import { finalVerdict } from './refusals.ts';
import type { Finding } from './result.ts';
import { type Listing, type Run, readServerInfo } from './run.ts';
import { lintToolsSteps, type ToolAnalysis, toolFindings } from './tool-lint.ts';
import type { Answer, Call, Channel } from './transports/channel.ts';
import { type Era, STATELESS_REVISION } from './vocabulary.ts';

export const CLIENT_INFO = { name: PRODUCT_NAME, version: PRODUCT_VERSION };
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';
export const STATELESS_META = {
  'io.modelcontextprotocol/protocolVersion': STATELESS_REVISION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
};

interface Page extends PageMemo {
  answer: Answer;
}

const eraOf = (revision: string): Era => (revision === STATELESS_REVISION ? 'stateless' : 'handshake');
const toolsOf = (page: Page): Tool[] => page.answer.result().tools as Tool[];

function memoKey(run: Run): string {
  const { expectedTools } = run.settings;
  return expectedTools?.length ? run.sha256(JSON.stringify(expectedTools)) : '';
}

function knownList(run: Run, revision: string): ListMemo | undefined {
  return run.memory?.lists[eraOf(revision)];
}

export function listCall(run: Run, revision: string, pageIndex = 0, cursor: string | null = null): Call {
  // Like the official clients, it sends no empty `params`, which some servers refuse.
  const base = revision === STATELESS_REVISION ? { _meta: STATELESS_META } : undefined;
  const params = cursor === null ? base : { ...base, cursor };
  return { method: 'tools/list', params, revision, knownDigest: knownList(run, revision)?.pages[pageIndex]?.digest };
}

const isOversized = (tool: Tool): boolean => exceedsBytes(JSON.stringify(tool), MAX_TOOL_BYTES);

async function readPage(run: Run, answer: Answer, known: PageMemo | undefined): Promise<Page> {
  if (known?.digest === answer.digest) return { ...known, answer };
  const { tools, nextCursor = null } = answer.result();
  if (!Array.isArray(tools) || !tools.every(isTool) || (nextCursor !== null && typeof nextCursor !== 'string')) {
    throw new Failure('mcp_protocol_error', 'The tool list is malformed.');
  }
  if (run.json.longestTool * 3 > MAX_TOOL_BYTES && tools.length <= MAX_TOOLS) {
    const oversized = await run.deadline.pauseDuring(runYielding(mapSteps(tools, isOversized)));
    if (oversized.includes(true)) throw limitExceeded('1 MiB a tool');
  }
  return { digest: answer.digest, next: nextCursor, count: tools.length, answer };
}

/** Whether the page after an empty cursor shows that the cursor was meant as the end. */
function startsOver(pages: Page[], page: Page): boolean {
  if (page.count === 0) return page.next === '';
  const seen = new Set(pages.flatMap(toolsOf).map((tool) => tool.name));
  return toolsOf(page).every((tool) => seen.has(tool.name));
}

async function readPages(run: Run, channel: Channel, revision: string, first: Answer): Promise<Page[]> {
  const known = knownList(run, revision)?.pages;
  const pages: Page[] = [];
  const cursors = new Set<string>();
  const counts: number[] = [];
  if (run.era === eraOf(revision)) run.evidence.pages = counts;
  let total = 0;
  for (let page = await readPage(run, first, known?.[0]); ; ) {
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
      const answer = await channel.request(listCall(run, revision, pages.length, cursor));
      page = await readPage(run, answer, known?.[pages.length]);
      if (cursor !== '' || !startsOver(pages, page)) continue;
      run.note('cursor-empty-loop');
    } catch (error) {
      const rejectsCursor = error instanceof Refusal && error.rpc?.code === -32602 && !finalVerdict(error);
      if (cursor !== '' || !rejectsCursor) throw error;
      run.note('cursor-empty-refused');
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

/** Most servers give both eras one list, and comparing it costs a fraction of analysing it. */
function* analysingTools(run: Run, tools: Tool[]): Steps<ToolAnalysis> {
  const known = run.analysed;
  if (known?.tools.length === tools.length) {
    const alike = yield* mapSteps(tools.keys(), (index) => jsonEqual(tools[index], known.tools[index]));
    if (alike.every(Boolean)) return known;
  }
  run.analysed = { tools, hash: yield* hashToolsSteps(tools, run.sha256), faults: yield* lintToolsSteps(tools) };
  return run.analysed;
}

function* analysing(run: Run, pages: Page[], era: Era): Steps<ListMemo> {
  const results = pages.map((page) => page.answer.result());
  const tools = pages.flatMap(toolsOf);
  const names = new Set(tools.map((tool) => tool.name));
  const { hash, faults } = yield* analysingTools(run, tools);
  const meta = results[0]?._meta;
  return {
    key: memoKey(run),
    pages: pages.map(({ digest, next, count }) => ({ digest, next, count })),
    hash,
    findings: [...envelopeFindings(results, era), ...toolFindings(faults, era)],
    missing: (run.settings.expectedTools ?? []).filter((name) => !names.has(name)),
    server: readServerInfo(isObject(meta) ? meta[SERVER_INFO_KEY] : undefined),
  };
}

/** Reads a list to its end from its first page. Pages that are as they were last time are not parsed. */
export async function readListing(run: Run, channel: Channel, revision: string, first: Answer): Promise<Listing> {
  const pages = await readPages(run, channel, revision, first);
  const known = knownList(run, revision);
  const isUnchanged =
    known?.key === memoKey(run) &&
    known.pages.length === pages.length &&
    pages.every((page, index) => page.digest === known.pages[index]?.digest);
  const memo = isUnchanged
    ? known
    : await run.deadline.pauseDuring(runYielding(analysing(run, pages, eraOf(revision))));
  const count = pages.reduce((sum, page) => sum + page.count, 0);
  return { memo, list: { hash: memo.hash, count, read: () => pages.flatMap(toolsOf) } };
}
