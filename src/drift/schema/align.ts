import { jsonEqual } from '../../base/json.ts';
import { printable } from '../../base/quote.ts';
import { mapSteps, type Steps } from '../../base/steps.ts';
import type { Change } from '../model/drift.ts';
import { ADDED, change, REMOVED, type Side } from '../model/rules.ts';
import { KIND, type Terms } from '../solver/terms.ts';
import type { Differences } from './differences.ts';
import { labelBelow, MEMBER, subjectOf } from './label.ts';
import { noteChanges } from './notes.ts';
import { Pairing } from './pairing.ts';
import { hasDefault, kindsOf, OTHER_NAMES, type Shape, type Step, type Variant } from './shape.ts';

/** A name that only one of two corresponding objects declares. */
export interface UnmatchedName {
  name: string;
  old: Variant;
  now: Variant;
  change: Change;
}

export interface UnmatchedNames {
  added: UnmatchedName[];
  removed: UnmatchedName[];
}

/** One position in the old schema, and the positions in the new one that could receive a value from there. */
interface Position {
  label: string;
  old: Shape;
  /** The most likely counterpart among `candidates`, if there is one. */
  now: Shape | undefined;
  candidates: Shape[];
  /**
   * Set if a default was added as the member became optional, or removed as it became required. That affects no earlier
   * call.
   */
  ignoresDefault?: boolean;
  /** Whether a reference that cannot be followed may constrain the new position further. */
  isOpaque?: boolean;
}

/** One variant of an old position, and its counterparts in the new schema. */
interface Match {
  position: Position;
  old: Variant;
  now: Variant | undefined;
  candidates: Variant[];
  isOpaque: boolean;
}

/**
 * Walks both schemas together to find changes that do not affect validity: declared names, defaults, formats and
 * wording.
 */
export function* alignSteps(
  old: Shape,
  now: Shape,
  side: Side,
  terms: Terms,
  differences: Differences,
): Steps<UnmatchedNames> {
  const alignment = new Alignment(side, terms, differences);
  alignment.enqueue({ label: '', old, now, candidates: [now] });
  // Visiting a position queues those below it, so a shared definition is reported at its shallowest use.
  yield* mapSteps(alignment.positions.values(), (position) => alignment.visit(position));
  return alignment.unmatched;
}

/** How many added names a removed one is compared with, to guess a rename. */
const MAX_RENAME_CANDIDATES = 8;

class Alignment {
  readonly positions = new Map<string, Position>();
  readonly unmatched: UnmatchedNames = { added: [], removed: [] };
  private readonly side: Side;
  private readonly terms: Terms;
  private readonly differences: Differences;

  constructor(side: Side, terms: Terms, differences: Differences) {
    this.side = side;
    this.terms = terms;
    this.differences = differences;
  }

  enqueue(position: Position): void {
    const key = `${position.old.id} ${position.now?.id} ${position.ignoresDefault} ${position.candidates.map(({ id }) => id)}`;
    if (position.old.definition && !this.positions.has(key)) this.positions.set(key, position);
  }

  visit(position: Position): void {
    if (position.now?.isWrittenAs(position.old)) return;
    const oldVariants = position.old.variants;
    const newVariants = position.candidates.flatMap((shape) => shape.variants);
    const shared = kindsOf(oldVariants) & kindsOf(newVariants);
    // A change to an unrelated type is one edit, which the solver reports.
    if (shared === 0) return;

    if (position.now) this.visitNotes(position, position.now, shared);

    const own = new Set(position.now?.variants);
    for (const kind of [KIND.object, KIND.array]) {
      const [before, after] = [oldVariants, newVariants].map((all) => all.filter((v) => v.canBe(kind))) as [
        Variant[],
        Variant[],
      ];
      if (before.length === 0) continue;
      const pairing = new Pairing(before, after, this.terms);
      for (const old of before) {
        const partners = pairing.partnersOf(old);
        // A union branch removed from an input is one edit, which the solver reports. In an output, its fields count as
        // removed.
        if (partners.length === 0 && this.side === 'input') continue;
        const candidates = partners.length > 0 ? partners : after;
        const isOpaque =
          position.isOpaque || candidates.some(({ nodes }) => nodes.some(({ unresolved }) => unresolved));
        const match = { position, old, now: partners.find((partner) => own.has(partner)), candidates, isOpaque };
        if (kind === KIND.array) this.visitItems(match);
        else this.visitMembers(match);
      }
    }
  }

  private visitNotes({ old, label, ignoresDefault }: Position, now: Shape, kinds: number): void {
    const comparable = (shape: Shape): Variant[] => shape.variants.filter((variant) => variant.canBe(kinds));
    const found = noteChanges(comparable(old), comparable(now), subjectOf(label, this.side), this.terms.budget);
    for (const difference of found)
      if (!(ignoresDefault && difference.rule === 'default-changed')) this.differences.add(difference);
  }

  private visitItems(match: Match): void {
    const tupleLength = Math.max(match.old.prefixLength, match.now?.prefixLength ?? 0);
    for (let index = 0; index <= tupleLength; index++) {
      this.enqueue(positionBelow(match, labelBelow(match.position.label, index, index < tupleLength), at(index)));
    }
  }

  private visitMembers(match: Match): void {
    const { position, old, now, candidates } = match;
    const added = [...(now?.properties ?? [])].filter(([name]) => !old.properties.has(name));
    // If the old schema already had this exact variant, its names are not new, so no rename is suggested.
    const isAsBefore = ({ nodes }: Variant): boolean => jsonEqual(nodes.at(-1)?.written, now?.nodes.at(-1)?.written);
    const newNames =
      added.length === 0 || position.old.variants.some(isAsBefore)
        ? []
        : added.slice(0, MAX_RENAME_CANDIDATES).map(([name]) => name);
    for (const [name, node] of old.properties) {
      const declaring = candidates.filter((variant) => variant.properties.has(name));
      if (declaring.length === 0) {
        this.reportRemoved(match, name, node.path, newNames);
        continue;
      }
      const counterpart = now?.properties.has(name) ? now : undefined;
      const below = positionBelow(
        { ...match, now: counterpart, candidates: declaring },
        labelBelow(position.label, name),
        at(name),
      );
      this.enqueue({ ...below, ignoresDefault: counterpart && isDefaultIrrelevant(name, old, counterpart) });
    }
    if (now) for (const [name, node] of added) this.reportAdded(match, now, name, node.path);

    // If `patternProperties` changed, members may fall under other subschemas, which only the solver can work out.
    const alike = { ...match, candidates: candidates.filter(({ patterns }) => jsonEqual(patterns, old.patterns)) };
    const label = labelBelow(position.label, OTHER_NAMES);
    this.enqueue(positionBelow(alike, label, at(OTHER_NAMES)));
    for (const source of old.patterns) this.enqueue(positionBelow(alike, label, (variant) => variant.matching(source)));
  }

  private reportRemoved({ position, old, now, isOpaque }: Match, name: string, path: string, newNames: string[]): void {
    const subject = `${MEMBER[this.side]} ${labelBelow(position.label, name)}`;
    if (isOpaque) {
      this.differences.add(change('undecided', path, `${subject} was removed, unless a remote reference declares it`));
      return;
    }
    const newName = now && newNames.find((other) => looksRenamed(old.at(name), now.at(other)));
    const hint = newName ? ` (perhaps renamed to ${printable(newName)})` : '';
    const removal = change(REMOVED[this.side], path, `${subject} was removed${hint}`);
    this.differences.add(removal);
    if (now) this.unmatched.removed.push({ name, old, now, change: removal });
  }

  private reportAdded({ position, old }: Match, now: Variant, name: string, path: string): void {
    const addition = change(
      ADDED[this.side],
      path,
      `${MEMBER[this.side]} ${labelBelow(position.label, name)} was added`,
    );
    this.unmatched.added.push({ name, old, now, change: addition });
    // When union branches were merged, a name that another old branch declared is not new.
    const isMerged = position.old.declaration(name) && position.old.variants.length !== position.now?.variants.length;
    if (!isMerged) this.differences.add(addition);
  }
}

function positionBelow(
  { old, now, candidates, isOpaque }: Match,
  label: string,
  below: (variant: Variant) => Shape,
): Position {
  return { label, old: below(old), now: now && below(now), candidates: [...new Set(candidates.map(below))], isOpaque };
}

function looksRenamed(old: Shape, now: Shape): boolean {
  const [was, is] = [old, now].map(({ nodes }) => nodes[0]?.notes.description);
  return was === is && (was !== undefined || old.term === now.term);
}

function at(step: Step): (variant: Variant) => Shape {
  return (variant) => variant.at(step);
}

function isDefaultIrrelevant(name: string, old: Variant, now: Variant): boolean {
  return old.requires(name) !== now.requires(name) && !hasDefault((old.requires(name) ? old : now).at(name));
}
