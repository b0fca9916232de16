import { jsonEqual } from '../../base/json.ts';
import { printable } from '../../base/quote.ts';
import { mapSteps, type Steps } from '../../base/steps.ts';
import type { Change } from '../drift.ts';
import { ADDED, change, REMOVED, type Side } from '../rules.ts';
import { KIND, type Terms } from '../solver/terms.ts';
import type { Findings } from './findings.ts';
import { labelBelow, MEMBER, subjectOf } from './label.ts';
import { noteChanges } from './notes.ts';
import { Pairing } from './pairing.ts';
import { kindsOf, OTHER_NAMES, type Shape, type Step, type Variant } from './shape.ts';

/** A name that only one of two corresponding objects declares. */
export interface LoneName {
  name: string;
  old: Variant;
  now: Variant;
  change: Change;
}

export interface LoneNames {
  added: LoneName[];
  removed: LoneName[];
}

/** One place in the old schema, and the places in the new one that a value from there could land in. */
interface Place {
  label: string;
  old: Shape;
  /** The likeliest of `candidates`, if any is a true counterpart. */
  now: Shape | undefined;
  candidates: Shape[];
  /** A default that comes or goes as the member stops or starts being required affects no earlier call. */
  defaultIsMoot?: boolean;
  /** Whether a reference that cannot be followed may say more about the new place. */
  isOpaque?: boolean;
}

/** One variant of an old place, and what became of it. */
interface Match {
  place: Place;
  old: Variant;
  now: Variant | undefined;
  candidates: Variant[];
  isOpaque: boolean;
}

/** Walks both schemas together for what validity cannot show: declared names, defaults, formats and wording. */
export function* alignSteps(old: Shape, now: Shape, side: Side, terms: Terms, findings: Findings): Steps<LoneNames> {
  const alignment = new Alignment(side, terms, findings);
  alignment.enqueue({ label: '', old, now, candidates: [now] });
  // Visiting a place adds those below it, so a shared definition is met at its shallowest use.
  yield* mapSteps(alignment.places.values(), (place) => alignment.visit(place));
  return alignment.lone;
}

/** How many new names a removed one is held against, for a hint of a rename. */
const MAX_HEIRS = 8;

const hasDefault = (shape: Shape): boolean =>
  shape.variants.some((v) => v.nodes.some(({ notes }) => 'default' in notes));

class Alignment {
  readonly places = new Map<string, Place>();
  readonly lone: LoneNames = { added: [], removed: [] };
  private readonly side: Side;
  private readonly terms: Terms;
  private readonly findings: Findings;

  constructor(side: Side, terms: Terms, findings: Findings) {
    this.side = side;
    this.terms = terms;
    this.findings = findings;
  }

  enqueue(place: Place): void {
    const key = `${place.old.id} ${place.now?.id} ${place.defaultIsMoot} ${place.candidates.map(({ id }) => id)}`;
    if (place.old.home && !this.places.has(key)) this.places.set(key, place);
  }

  visit(place: Place): void {
    if (place.now?.isWrittenAs(place.old)) return;
    const olds = place.old.variants;
    const news = place.candidates.flatMap((shape) => shape.variants);
    const shared = kindsOf(olds) & kindsOf(news);
    // Another type altogether is one edit, and the solver reports it.
    if (shared === 0) return;

    if (place.now) this.visitNotes(place, place.now, shared);

    const own = new Set(place.now?.variants);
    for (const kind of [KIND.object, KIND.array]) {
      const [before, after] = [olds, news].map((all) => all.filter((v) => v.canBe(kind))) as [Variant[], Variant[]];
      if (before.length === 0) continue;
      const pairing = new Pairing(before, after, this.terms);
      for (const old of before) {
        const partners = pairing.partnersOf(old);
        // An input that lost a whole branch is one edit. An output that lost one has lost its fields.
        if (partners.length === 0 && this.side === 'input') continue;
        const candidates = partners.length > 0 ? partners : after;
        const isOpaque = place.isOpaque || candidates.some(({ nodes }) => nodes.some(({ unresolved }) => unresolved));
        const match = { place, old, now: partners.find((partner) => own.has(partner)), candidates, isOpaque };
        if (kind === KIND.array) this.visitItems(match);
        else this.visitMembers(match);
      }
    }
  }

  private visitNotes({ old, label, defaultIsMoot }: Place, now: Shape, kinds: number): void {
    const comparable = (shape: Shape): Variant[] => shape.variants.filter((variant) => variant.canBe(kinds));
    const found = noteChanges(comparable(old), comparable(now), subjectOf(label, this.side), this.terms.budget);
    for (const finding of found) if (!(defaultIsMoot && finding.rule === 'default-changed')) this.findings.add(finding);
  }

  private visitItems(match: Match): void {
    const tupleLength = Math.max(match.old.prefixLength, match.now?.prefixLength ?? 0);
    for (let index = 0; index <= tupleLength; index++) {
      this.enqueue(placeBelow(match, labelBelow(match.place.label, index, index < tupleLength), at(index)));
    }
  }

  private visitMembers(match: Match): void {
    const { place, old, now, candidates } = match;
    const added = [...(now?.properties ?? [])].filter(([name]) => !old.properties.has(name));
    // A form that was there before has renamed nothing.
    const isAsBefore = ({ nodes }: Variant): boolean => jsonEqual(nodes.at(-1)?.written, now?.nodes.at(-1)?.written);
    const heirs =
      added.length === 0 || place.old.variants.some(isAsBefore) ? [] : added.slice(0, MAX_HEIRS).map(([name]) => name);
    for (const [name, node] of old.properties) {
      const declaring = candidates.filter((variant) => variant.properties.has(name));
      if (declaring.length === 0) {
        this.reportRemoved(match, name, node.path, heirs);
        continue;
      }
      const counterpart = now?.properties.has(name) ? now : undefined;
      const below = placeBelow(
        { ...match, now: counterpart, candidates: declaring },
        labelBelow(place.label, name),
        at(name),
      );
      this.enqueue({ ...below, defaultIsMoot: counterpart && isDefaultMoot(name, old, counterpart) });
    }
    if (now) for (const [name, node] of added) this.reportAdded(match, now, name, node.path);

    // Under other patterns the same members have other homes, which only the solver can tell.
    const alike = { ...match, candidates: candidates.filter(({ patterns }) => jsonEqual(patterns, old.patterns)) };
    const label = labelBelow(place.label, OTHER_NAMES);
    this.enqueue(placeBelow(alike, label, at(OTHER_NAMES)));
    for (const source of old.patterns) this.enqueue(placeBelow(alike, label, (variant) => variant.matching(source)));
  }

  private reportRemoved({ place, old, now, isOpaque }: Match, name: string, path: string, heirs: string[]): void {
    const subject = `${MEMBER[this.side]} ${labelBelow(place.label, name)}`;
    if (isOpaque) {
      this.findings.add(change('undecided', path, `${subject} was removed, unless a remote reference declares it`));
      return;
    }
    const heir = now && heirs.find((other) => looksRenamed(old.at(name), now.at(other)));
    const hint = heir ? ` (perhaps renamed to ${printable(heir)})` : '';
    const removal = change(REMOVED[this.side], path, `${subject} was removed${hint}`);
    this.findings.add(removal);
    if (now) this.lone.removed.push({ name, old, now, change: removal });
  }

  private reportAdded({ place, old }: Match, now: Variant, name: string, path: string): void {
    const addition = change(ADDED[this.side], path, `${MEMBER[this.side]} ${labelBelow(place.label, name)} was added`);
    this.lone.added.push({ name, old, now, change: addition });
    // Branches that were merged bring their names with them.
    const isMerged = place.old.declaration(name) && place.old.variants.length !== place.now?.variants.length;
    if (!isMerged) this.findings.add(addition);
  }
}

function placeBelow(
  { old, now, candidates, isOpaque }: Match,
  label: string,
  below: (variant: Variant) => Shape,
): Place {
  return { label, old: below(old), now: now && below(now), candidates: [...new Set(candidates.map(below))], isOpaque };
}

function looksRenamed(old: Shape, now: Shape): boolean {
  const [was, is] = [old, now].map(({ nodes }) => nodes[0]?.notes.description);
  return was === is && (was !== undefined || old.term === now.term);
}

function at(step: Step): (variant: Variant) => Shape {
  return (variant) => variant.at(step);
}

function isDefaultMoot(name: string, old: Variant, now: Variant): boolean {
  return old.requires(name) !== now.requires(name) && !hasDefault((old.requires(name) ? old : now).at(name));
}
