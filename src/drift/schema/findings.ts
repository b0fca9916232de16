import type { Budget } from '../budget.ts';
import type { Change } from '../drift.ts';
import { groupBy } from '../memo.ts';

export interface Finding extends Change {
  /** The paths of all nodes that apply at the place, where the other half of the same edit may have been found. */
  place?: string[];
  /** Tells apart the findings of one rule at one path. */
  detail?: string;
}

const aspectOf = (rule: string): string => rule.replace(/-(narrowed|widened)$/, '');

/** Whether a break makes a harmless finding at the same place old news: `"a"` replaced by `"b"` is one edit. */
function explains(broken: Finding, harmless: Finding): boolean {
  if (/(parameter|field)-added$/.test(harmless.rule)) return true;
  if (/(parameter|field)-removed$|-type-/.test(broken.rule)) return !harmless.rule.includes('-required-');
  return aspectOf(broken.rule) === aspectOf(harmless.rule) && !broken.rule.includes('-union-');
}

/** Collects the changes of one schema, each edit once. */
export class Findings {
  private readonly budget: Budget;
  private readonly found = new Map<string, Finding>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  add(finding: Finding): void {
    this.budget.spend(2 + finding.path.length / 8);
    const key = `${finding.rule} ${finding.detail ?? ''} ${finding.path}`;
    // The first wording stays. A later finding can only bring a witness.
    this.found.set(key, { ...finding, ...this.found.get(key) });
  }

  list(): Change[] {
    const all = [...this.found.values()];
    const breaks = groupBy(
      all.filter(({ severity }) => severity === 'breaking'),
      ({ path }) => path,
    );
    const isExplained = (finding: Finding): boolean =>
      finding.severity === 'compatible' &&
      [finding.path, ...(finding.place ?? [])].some((path) => breaks.get(path)?.some((b) => explains(b, finding)));
    return all
      .filter((finding) => !isExplained(finding))
      .map(({ place: _place, detail: _detail, ...change }) => change);
  }
}
