import { groupBy } from '../../base/memo.ts';
import type { Budget } from '../budget.ts';
import type { Change } from '../drift.ts';

export interface Finding extends Change {
  /** The paths of all nodes that apply at the place, where the other half of the same edit may have been found. */
  place?: string[];
  /** Tells apart the findings of one rule at one path. */
  detail?: string;
}

const aspectOf = (rule: string): string => rule.replace(/-(narrowed|widened)$/, '');

/** Whether a finding makes a harmless one at the same place old news: `"a"` replaced by `"b"` is one edit. */
function explains(other: Finding, harmless: Finding): boolean {
  if (harmless.rule === 'undeclared-names-changed' && /-(union|type)-/.test(other.rule)) return true;
  if (other.severity !== 'breaking') return false;
  if (/(parameter|field)-added$/.test(harmless.rule)) return true;
  if (/(parameter|field)-removed$|-type-/.test(other.rule)) return !harmless.rule.includes('-required-');
  return aspectOf(other.rule) === aspectOf(harmless.rule) && !other.rule.includes('-union-');
}

/** Collects the changes of one schema, each edit once. */
export class Findings {
  private readonly budget: Budget;
  private readonly found = new Map<string, Finding>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  add(finding: Finding): void {
    this.budget.spend(2 + finding.path.length / 8 + (finding.wordDiff?.length ?? 0) ** 2 / 16);
    const key = `${finding.rule} ${finding.detail ?? ''} ${finding.path}`;
    // The first wording stays. A later finding can only bring a witness.
    this.found.set(key, { ...finding, ...this.found.get(key) });
  }

  list(): Change[] {
    const all = [...this.found.values()];
    const byPath = groupBy(all, ({ path }) => path);
    const isExplained = (finding: Finding): boolean =>
      finding.severity === 'compatible' &&
      [finding.path, ...(finding.place ?? [])].some((path) =>
        byPath.get(path)?.some((other) => explains(other, finding)),
      );
    return all
      .filter((finding) => !isExplained(finding))
      .map(({ place: _place, detail: _detail, ...change }) => change);
  }
}
