import type { Tool } from '../../drift/tool-list.ts';
import type { Listing } from '../probe-state.ts';
import type { Call } from './schema.ts';

/** A monitor stores its memory at every check, so larger tools cost more to remember than to parse again. */
const MAX_REMEMBERED_LENGTH = 8192;

/** The listed tools that the calls name. They are remembered with the list, for as long as that stays the same. */
export function calledTools(listing: Listing, calls: readonly Call[]): Tool[] {
  const names = calls.flatMap(({ tool }) => tool ?? []);
  const { called = [] } = listing.cached;
  if (names.every((name) => called.some((tool) => tool.name === name))) return called;
  const tools = listing.list.read().filter(({ name }) => names.includes(name));
  if (JSON.stringify(tools).length <= MAX_REMEMBERED_LENGTH) listing.cached = { ...listing.cached, called: tools };
  return tools;
}
