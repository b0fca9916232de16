import { getOrCreate } from '../../base/memo.ts';
import { KIND, type Terms } from '../solver/terms.ts';
import { OTHER_NAMES, type Shape, type Variant } from './shape.ts';

/** The members that pick a branch: some two of the variants have no value for them in common. */
function discriminators(variants: readonly Variant[], terms: Terms): string[] {
  const firstWith = new Map<string, Variant>();
  return variants.flatMap((variant) =>
    [...terms.tagsOf(variant.term).keys()].filter((name) => {
      const first = getOrCreate(firstWith, name, () => variant);
      return first !== variant && terms.clashingTags(first.term, variant.term).includes(name);
    }),
  );
}

/** Matches up the variants that two schemas have at one position. */
export class Pairing {
  private readonly own: readonly Variant[];
  private readonly others: readonly Variant[];
  private readonly terms: Terms;
  private readonly discriminators: Set<string>;

  constructor(own: readonly Variant[], others: readonly Variant[], terms: Terms) {
    this.own = own;
    this.others = others;
    this.terms = terms;
    this.discriminators = new Set(
      [own, others].flatMap((side) => (side.length > 1 ? discriminators(side, terms) : [])),
    );
  }

  /**
   * The discriminator which shows that two variants are different branches, and not one branch before and after an
   * edit.
   */
  separator(variant: Variant, other: Variant): string | undefined {
    if (this.discriminators.size === 0) return undefined;
    return this.terms.clashingTags(variant.term, other.term).find((name) => this.discriminators.has(name));
  }

  /** The other schema's variants that may be this one's counterpart, the most alike first. */
  partnersOf(variant: Variant): Variant[] {
    this.terms.budget.spend(this.others.length / 4);
    const partners = this.others.filter((other) => this.separator(variant, other) === undefined);
    if (partners.length <= 1) return partners;
    const byNames = best(partners, (other) => this.sharedNames(variant, other));
    const equal = byNames.filter((other) => other.term === variant.term);
    const [likeliest] = best(equal.length > 0 ? equal : byNames, (other) => this.sharedConstraints(variant, other));
    return [likeliest as Variant, ...partners.filter((other) => other !== likeliest)];
  }

  private sharedNames(a: Variant, b: Variant): number {
    this.terms.budget.spend(1 + a.properties.size / 8);
    return 2 * [...a.properties.keys()].filter((name) => b.properties.has(name)).length - b.properties.size;
  }

  private sharedConstraints(a: Variant, b: Variant): number {
    const steps = a.canBe(KIND.object) ? [...a.properties.keys(), OTHER_NAMES] : [0];
    const scores = steps.map((step) => {
      const [own, other] = [a.at(step), b.at(step)];
      const namesOf = ({ variants }: Shape): string =>
        `${variants.flatMap(({ properties }) => [...properties.keys()]).sort()}`;
      return (
        Number(own.term === other.term) +
        Number(own.term.may === other.term.may) +
        Number(namesOf(own) === namesOf(other))
      );
    });
    const isInSamePlace = this.own.indexOf(a) === this.others.indexOf(b);
    return scores.reduce((sum, score) => sum + score, isInSamePlace ? 0.5 : 0);
  }
}

/** The variants with the highest score. */
function best(variants: Variant[], scoreOf: (variant: Variant) => number): Variant[] {
  if (variants.length === 1) return variants;
  const scores = variants.map(scoreOf);
  const top = Math.max(...scores);
  return variants.filter((_, index) => scores[index] === top);
}
