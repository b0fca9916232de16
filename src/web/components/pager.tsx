import { useRenderContext } from '../render-context.ts';
import type { Html } from './blocks.tsx';

/** The cursors of the pages before this one, separated by spaces. A cursor only leads forward. */
export const EARLIER_CURSORS = 'earlier';
const MAX_EARLIER_LENGTH = 2000;

/** The address of this page with some of its query changed. Null removes a parameter. */
export function useLinkWith(): (changes: Record<string, string | null>) => string {
  const { url } = useRenderContext();
  return (changes) => {
    const kept = { ...Object.fromEntries(url.searchParams), ...('cursor' in changes && { [EARLIER_CURSORS]: null }) };
    const query = Object.entries({ ...kept, ...changes }).filter(([, value]) => value);
    return query.length ? `${url.pathname}?${new URLSearchParams(query as string[][])}` : url.pathname;
  };
}

/** Links for a list that is paged by the `cursor` parameter. They keep the rest of the query, such as a filter. */
export function Pager({ nextCursor }: { nextCursor: string | null }): Html | null {
  const linkWith = useLinkWith();
  const { searchParams } = useRenderContext().url;
  const cursor = searchParams.get('cursor');
  if (!nextCursor && !cursor) return null;
  const earlier = searchParams.get(EARLIER_CURSORS)?.split(' ') ?? [];
  function linkTo(cursors: string[]): string {
    const before = cursors.slice(0, -1).join(' ');
    const recent =
      before.length > MAX_EARLIER_LENGTH ? before.slice(-MAX_EARLIER_LENGTH).replace(/^\S* ?/, '') : before;
    return linkWith({ cursor: cursors.at(-1) ?? null, [EARLIER_CURSORS]: recent });
  }
  return (
    <nav class="pager" aria-label="Pages">
      {earlier.length > 0 && (
        <a class="button" href={linkTo([])}>
          First page
        </a>
      )}
      {cursor && (
        <a class="button" rel="prev" href={linkTo(earlier)}>
          Previous page
        </a>
      )}
      {nextCursor && (
        <a class="button" rel="next" href={linkTo([...earlier, ...(cursor ? [cursor] : []), nextCursor])}>
          Next page
        </a>
      )}
    </nav>
  );
}
