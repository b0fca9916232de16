import { remember } from '../memo.ts';
import type { Terms } from '../solver/terms.ts';
import type { Variant } from './shape.ts';

/** The members that pick a branch: some two of the variants have no value for them in common. */
function discriminators(variants: readonly Variant[], terms: Terms): string[] {
  const firstWith = new Map<string, Variant>();
  return variants.flatMap((variant) =>
    [...terms.tagsOf(variant.term).keys()].filter((name) => {
      const first = remember(firstWith, name, () => variant);
      return first !== variant && terms.clashingTags(first.term, variant.term).includes(name);
    }),
  );
}

/** Relates the variants that two schemas have at one place. */
export class Pairing {
  private readonly others: readonly Variant[];
  private readonly terms: Terms;
  private readonly discriminators: Set<string>;

  constructor(own: readonly Variant[], others: readonly Variant[], terms: Terms) {
    this.others = others;
    this.terms = terms;
    this.discriminators = new Set(
      [own, others].flatMap((side) => (side.length > 1 ? discriminators(side, terms) : [])),
    );
  }

  /** The member by which two variants are different forms, rather than one form before and after an edit. */
  separator(variant: Variant, other: Variant): string | undefined {
    if (this.discriminators.size === 0) return undefined;
    return this.terms.clashingTags(variant.term, other.term).find((name) => this.discriminators.has(name));
  }

  /** The other schema's variants that may be this one's counterpart, the most alike first. */
  partnersOf(variant: Variant): Variant[] {
    this.terms.budget.spend(this.others.length / 4);
    const partners = this.others.filter((other) => this.separator(variant, other) === undefined);
    if (partners.length <= 1) return partners;
    return partners
      .map((other) => ({ other, score: this.likeness(variant, other) }))
      .sort((a, b) => b.score - a.score)
      .map(({ other }) => other);
  }

  private likeness(a: Variant, b: Variant): number {
    this.terms.budget.spend(1 + a.properties.size / 8);
    const shared = [...a.properties.keys()].filter((name) => b.properties.has(name)).length;
    const isInSamePlace = a.nodes.at(-1)?.path === b.nodes.at(-1)?.path;
    return 2 * shared - b.properties.size + (a.term === b.term ? 2 : 0) + (isInSamePlace ? 0.5 : 0);
  }
}
