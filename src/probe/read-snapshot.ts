import type { JsonObject } from '../base/json.ts';
import { once } from '../base/memo.ts';
import { runYielding, type Steps } from '../base/steps.ts';
import { MAX_COMPARED_RESOURCES } from '../drift/data-resources.ts';
import { LIST_PARTS, nameOf } from '../drift/parts.ts';
import { detectPromptInjection } from '../drift/prompt-injection.ts';
import { comparedParts, hashSnapshotSteps, type LazySnapshot, type Snapshot } from '../drift/snapshot.ts';
import { finding, label } from './findings/catalogue.ts';
import type { CachedPage, CachedSnapshot } from './memory.ts';
import { readOptionalParts } from './optional-parts.ts';
import { countOf, entriesOf, LIST_REQUESTS, type Page, toCachedPages } from './pages.ts';
import type { Listing, ProbeState } from './probe-state.ts';
import type { CheckResult, Finding, ResultParts } from './result.ts';
import type { Link, Session } from './transports/channel.ts';
import { eraOf, type OptionalList } from './vocabulary.ts';

export interface SnapshotReading {
  snapshot: LazySnapshot;
  cached: CachedSnapshot;
  /** The parts beside the tools as the server gave them, with the resources that are data. */
  readParts(): ResultParts;
  /** The fields of the result that describe the parts beside the tools. */
  summary: Pick<CheckResult, 'promptCount' | 'resourceCount' | 'resourceTemplateCount' | 'unreadable' | 'countedOnly'>;
}

const MAX_INJECTIONS_SHOWN = 3;

/** Looks for prompt injection in all text, since a first snapshot has no earlier one that a reviewer could compare. */
function* injectionFindingsSteps(snapshot: Snapshot): Steps<Finding[]> {
  const found: string[] = [];
  const scan = (title: string, value: JsonObject): void => {
    const [first] = detectPromptInjection({}, value);
    if (first) found.push(`${title}${first.message.replace(' gained ', ' has ')}.`);
  };
  scan('The text of the ', { instructions: snapshot.instructions ?? null });
  for (const part of LIST_PARTS) {
    for (const entry of snapshot[part] ?? []) {
      scan(`In the ${LIST_REQUESTS[part].noun} "${label(nameOf(part, entry), 64)}", `, entry);
      yield;
    }
  }
  if (found.length === 0) return [];
  const more = found.length - MAX_INJECTIONS_SHOWN;
  const shown = found.slice(0, MAX_INJECTIONS_SHOWN).map((sentence) => label(sentence, 400));
  return [finding('prompt-injection', [...shown, ...(more > 0 ? [`There are ${more} more.`] : [])].join(' '))];
}

const isData = ([first]: Page[] = []): boolean =>
  Boolean(first && (first.next || first.count > MAX_COMPARED_RESOURCES));

/** The cursor of the resources is never followed, so it is kept only as the fact that there was one. */
const pagesToKeep = (part: OptionalList, pages: Page[]): CachedPage[] =>
  toCachedPages(pages).map((page) => (part === 'resources' && page.next ? { ...page, next: 'more' } : page));

/** Reads the parts beside the tools and joins them into a snapshot. If nothing has changed, no list is parsed. */
export async function readSnapshot(
  state: ProbeState,
  link: Link,
  session: Session,
  listing: Listing | null,
): Promise<SnapshotReading> {
  const { pages, unreadable } = await readOptionalParts(state, link, session);
  const { capabilities, sha256 } = state;
  const declared = capabilities && { instructions: state.evidence.instructions, capabilities };
  const isCountedOnly = isData(pages.resources);
  const lists = Object.entries(pages) as [OptionalList, Page[]][];
  const compared = lists.filter(([part]) => part !== 'resources' || !isCountedOnly);
  const listed = (): Omit<ResultParts, 'tools'> =>
    Object.fromEntries(compared.map(([part, list]) => [part, entriesOf(part, list)]));
  // Snapshots are stored by hash for all tenants, so one must hold nothing that its hash leaves out.
  const read = once(() => comparedParts({ tools: listing?.list.read() ?? [], ...declared, ...listed() }));

  const digests = compared.map(([part, list]) => [part, list.map(({ digest }) => digest)]);
  const key = sha256(JSON.stringify([listing?.list.hash, declared, digests]));
  const known = state.memory?.snapshots?.[eraOf(session.revision)];
  function* analyseSteps(): Steps<Pick<CachedSnapshot, 'hash' | 'findings'>> {
    const hash = yield* hashSnapshotSteps(read(), sha256, listing?.list.hash);
    return { hash, findings: hash === known?.hash ? known.findings : yield* injectionFindingsSteps(read()) };
  }
  const { hash, findings } = known?.key === key ? known : await state.deadline.pauseDuring(runYielding(analyseSteps()));
  state.addFindings(findings);

  const count = (part: OptionalList): number | null => (pages[part] ? countOf(pages[part]) : null);
  return {
    snapshot: { hash, toolsHash: listing?.list.hash, count: listing?.list.count ?? 0, read },
    readParts: () => ({ ...(declared && { instructions: declared.instructions }), ...listed() }),
    cached: {
      key,
      hash,
      findings,
      pages: Object.fromEntries(lists.map(([part, list]) => [part, pagesToKeep(part, list)])),
    },
    summary: {
      promptCount: count('prompts'),
      resourceCount: count('resources'),
      resourceTemplateCount: count('resourceTemplates'),
      ...(unreadable.length > 0 && { unreadable }),
      ...(isCountedOnly && { countedOnly: ['resources'] }),
    },
  };
}
