/** From the least to the most severe. */
export const SEVERITIES = ['cosmetic', 'compatible', 'risky', 'breaking'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function atLeast(severity: Severity | null, threshold: Severity): boolean {
  return severity !== null && SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(threshold);
}

export function highest(severities: readonly Severity[]): Severity | null {
  return SEVERITIES.findLast((severity) => severities.includes(severity)) ?? null;
}

/** A comparator for `sort`. */
export function worstFirst(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity);
}

/** A break that no recorded call meets leaves every known caller working. */
export function effectiveSeverity({
  severity,
  unused,
}: {
  severity: Severity;
  unused?: boolean | undefined;
}): Severity {
  return unused ? 'compatible' : severity;
}
