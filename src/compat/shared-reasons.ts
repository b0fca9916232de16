import { groupBy } from '../base/memo.ts';
import { listOf } from '../base/quote.ts';
import type { ClientVerdict, Reason } from './result.ts';
import { EFFECTS, STRENGTH_WORDS } from './vocabulary.ts';

/** One problem of a server, with all the clients that meet it. */
export interface SharedReason extends Pick<Reason, 'problem' | 'fix'> {
  /** Their names. */
  clients: string[];
  /** A line for each thing that clients then do. */
  outcomes: string[];
  /** Null where the clients' rules have different sources. */
  source: string | null;
}

export function sourceOf({ strength, source, date }: Reason): string {
  return `${STRENGTH_WORDS[strength]}: ${source} (${date})`;
}

/** The reasons that bear on a verdict, with each problem given once, the most severe first. */
export function shareReasons(verdicts: readonly ClientVerdict[]): SharedReason[] {
  const all = verdicts.flatMap(({ name, reasons }) =>
    reasons.filter(({ effect }) => effect !== 'note').map((reason) => ({ name, ...reason })),
  );
  all.sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
  return [...groupBy(all, ({ problem }) => problem)].map(([problem, group]) => {
    const namesIn = (reasons: typeof group): string[] => [...new Set(reasons.map(({ name }) => name))];
    const byConsequence = groupBy(
      group.filter(({ consequence }) => consequence),
      ({ consequence }) => consequence,
    );
    const sources = [...new Set(group.map(sourceOf))];
    return {
      problem,
      fix: group[0]?.fix ?? '',
      clients: namesIn(group),
      outcomes: [...byConsequence].map(([consequence, reasons]) => {
        const names = namesIn(reasons);
        return `${names.length > 1 ? 'Each of ' : ''}${listOf(names, 'and')} ${consequence}.`;
      }),
      source: sources.length === 1 ? (sources[0] as string) : null,
    };
  });
}
