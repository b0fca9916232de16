import { groupBy } from '../../base/memo.ts';
import type { Budget } from '../logic/budget.ts';
import type { Change } from '../model/drift.ts';

export interface Difference extends Change {
  /**
   * The paths of all nodes that apply at this position. The opposite search may report the same edit at any of them.
   */
  position?: string[];
  /** Tells apart the differences that have the same rule and path. */
  detail?: string;
}

const aspectOf = (rule: string): string => rule.replace(/-(narrowed|widened)$/, '');

/** Whether `other` already covers a compatible difference at the same position: `"a"` replaced by `"b"` is one edit. */
function explains(other: Difference, compatible: Difference): boolean {
  if (compatible.rule === 'undeclared-names-changed' && /-(union|type)-/.test(other.rule)) return true;
  if (other.rule === 'input-required-with-default') return compatible.rule === 'input-parameter-added';
  if (other.severity !== 'breaking') return false;
  if (/(parameter|field)-added$/.test(compatible.rule)) return true;
  if (/(parameter|field)-removed$|-type-/.test(other.rule)) return !compatible.rule.includes('-required-');
  return aspectOf(other.rule) === aspectOf(compatible.rule) && !other.rule.includes('-union-');
}

/** Collects the changes of one schema, each edit once. */
export class Differences {
  private readonly budget: Budget;
  private readonly found = new Map<string, Difference>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  add(difference: Difference): void {
    this.budget.spend(2 + difference.path.length / 8 + (difference.wordDiff?.length ?? 0) ** 2 / 16);
    const key = `${difference.rule} ${difference.detail ?? ''} ${difference.path}`;
    // The first message is kept. A later duplicate can only add a witness.
    this.found.set(key, { ...difference, ...this.found.get(key) });
  }

  list(): Change[] {
    const all = [...this.found.values()];
    const byPath = groupBy(all, ({ path }) => path);
    const isExplained = (difference: Difference): boolean =>
      difference.severity === 'compatible' &&
      [difference.path, ...(difference.position ?? [])].some((path) =>
        byPath.get(path)?.some((other) => explains(other, difference)),
      );
    return all
      .filter((difference) => !isExplained(difference))
      .map(({ position: _place, detail: _detail, ...change }) => change);
  }
}
