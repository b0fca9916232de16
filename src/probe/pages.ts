import type { JsonObject } from '../base/json.ts';
import { mapSteps, runYielding } from '../base/steps.ts';
import { exceedsBytes } from '../base/text.ts';
import { isEntryOf, type ListPart, nameOf } from '../drift/parts.ts';
import { limitExceeded } from '../net/errors.ts';
import { paramsIn } from './client.ts';
import { Failure, Refusal } from './failure.ts';
import { MAX_PAGES, MAX_TOOL_BYTES, MAX_TOOLS } from './limits.ts';
import type { CachedPage } from './memory.ts';
import type { ProbeState } from './probe-state.ts';
import { finalFailure } from './refusals.ts';
import type { RpcRequest, RpcResponse, Session } from './transports/channel.ts';
import { eraOf } from './vocabulary.ts';

// Reads the pages of any of the four lists.

export const LIST_REQUESTS = {
  tools: { method: 'tools/list', noun: 'tool' },
  prompts: { method: 'prompts/list', noun: 'prompt' },
  resources: { method: 'resources/list', noun: 'resource' },
  resourceTemplates: { method: 'resources/templates/list', noun: 'resource template' },
} as const;

export interface Page extends CachedPage {
  response: RpcResponse;
}

/** This parses the pages that were known by their digest. */
export const entriesOf = (part: ListPart, pages: readonly Page[]): JsonObject[] =>
  pages.flatMap((page) => page.response.result()[part] as JsonObject[]);

export const countOf = (pages: readonly CachedPage[]): number => pages.reduce((sum, page) => sum + page.count, 0);

export const toCachedPages = (pages: readonly Page[]): CachedPage[] =>
  pages.map(({ digest, next, count }) => ({ digest, next, count }));

function knownPages({ memory }: ProbeState, part: ListPart, revision: string): CachedPage[] | undefined {
  const era = eraOf(revision);
  return part === 'tools' ? memory?.lists[era]?.pages : memory?.snapshots?.[era]?.pages[part];
}

export function listRequest(
  state: ProbeState,
  part: ListPart,
  revision: string,
  pageIndex = 0,
  cursor: string | null = null,
): RpcRequest {
  return {
    method: LIST_REQUESTS[part].method,
    params: paramsIn(revision, state.clientCapabilities, cursor === null ? undefined : { cursor }),
    revision,
    knownDigest: knownPages(state, part, revision)?.[pageIndex]?.digest,
  };
}

const isOversized = (entry: unknown): boolean => exceedsBytes(JSON.stringify(entry), MAX_TOOL_BYTES);

async function readPage(state: ProbeState, part: ListPart, response: RpcResponse, known?: CachedPage): Promise<Page> {
  if (known?.digest === response.digest) return { ...known, response };
  const { noun } = LIST_REQUESTS[part];
  const { [part]: entries, nextCursor = null } = response.result();
  const isList = Array.isArray(entries) && entries.every((entry) => isEntryOf(part, entry));
  if (!isList || (nextCursor !== null && typeof nextCursor !== 'string')) {
    throw new Failure('mcp_protocol_error', `The ${noun} list is malformed.`);
  }
  if (state.json.largestToolLength * 3 > MAX_TOOL_BYTES && entries.length <= MAX_TOOLS) {
    const oversized = await state.deadline.pauseDuring(runYielding(mapSteps(entries, isOversized)));
    if (oversized.includes(true)) throw limitExceeded(`1 MiB a ${noun}`);
  }
  return { digest: response.digest, next: nextCursor, count: entries.length, response };
}

/** Whether the page after an empty cursor shows that the cursor was meant as the end. */
function repeatsList(part: ListPart, pages: Page[], page: Page): boolean {
  if (page.count === 0) return page.next === '';
  const seen = new Set(entriesOf(part, pages).map((entry) => nameOf(part, entry)));
  return entriesOf(part, [page]).every((entry) => seen.has(nameOf(part, entry)));
}

/**
 * Reads a list to its end, from the reply to its first request if that was sent already. Pages that are unchanged since
 * the last check are not parsed. Of resources, which may be endless data, only the first page is read.
 */
export async function readPages(
  state: ProbeState,
  { channel, revision }: Session,
  part: ListPart,
  first?: RpcResponse,
): Promise<Page[]> {
  const { noun } = LIST_REQUESTS[part];
  const known = knownPages(state, part, revision);
  const pages: Page[] = [];
  const cursors = new Set<string>();
  const counts: number[] = [];
  if (part === 'tools' && state.era === eraOf(revision)) state.evidence.pages = counts;
  const opening = first ?? (await channel.request(listRequest(state, part, revision)));
  for (let page = await readPage(state, part, opening, known?.[0]); ; ) {
    pages.push(page);
    counts.push(page.count);
    if (part === 'resources') break;
    if (countOf(pages) > MAX_TOOLS) throw limitExceeded(`5,000 ${noun}s`);
    const cursor = page.next;
    if (cursor === null) break;
    if (cursors.has(cursor)) {
      throw new Failure('mcp_protocol_error', `The ${noun} list never ends: a cursor repeats.`, {
        finding: 'cursor-loop',
      });
    }
    if (pages.length === MAX_PAGES) throw limitExceeded(`${MAX_PAGES} pages`);
    cursors.add(cursor);
    try {
      const response = await channel.request(listRequest(state, part, revision, pages.length, cursor));
      page = await readPage(state, part, response, known?.[pages.length]);
      if (cursor !== '' || !repeatsList(part, pages, page)) continue;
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
