import type { AST } from '@eslint-community/regexpp';
import { type Formula, Formulas } from '../formula.ts';
import { remember } from '../memo.ts';
import { ANY, type CharElement, type CharSet, includes, WORD } from './char-set.ts';

type Test = { test: 'start' | 'end' | 'word' } | { test: 'char'; set: CharSet; next: State };

/** A condition on the rest of a text. Lookaheads, and patterns that must not match, are plain `and` and `not`. */
export type State = Formula<Test>;

/** What came before the rest of the text. */
export const BEHIND = { start: 0, word: 1, other: 2 } as const;
export type Behind = (typeof BEHIND)[keyof typeof BEHIND];

const END = -1;

export function behindOf(char: number): Behind {
  return includes(WORD, char) ? BEHIND.word : BEHIND.other;
}

/** Runs patterns by derivatives: one step for each character, and never a step back. */
export class Automaton extends Formulas<Test> {
  private readonly transitions = new Map<State, Map<number, State>>();
  private chars = 0;

  /** The state that accepts a text with a match anywhere in it. */
  searching(pattern: AST.Pattern, setOf: (element: CharElement) => CharSet): State {
    const either = (alternatives: AST.Alternative[], next: State): State =>
      this.or(alternatives.map(({ elements }) => elements.reduceRight((rest, item) => one(item, rest), next)));

    const repeat = (element: AST.Element, min: number, max: number, next: State): State => {
      if (max === 0) return next;
      const state: State = this.lazy(() => {
        const isLoop = min === 0 && max === Number.POSITIVE_INFINITY;
        const again = one(element, isLoop ? state : repeat(element, Math.max(0, min - 1), max - 1, next));
        return min > 0 ? again : this.or([next, again]);
      });
      return state;
    };

    const assertion = (element: AST.Assertion): State => {
      const state = 'alternatives' in element ? either(element.alternatives, this.TRUE) : this.edge(element.kind);
      return 'negate' in element && element.negate ? this.not(state) : state;
    };

    const one = (element: AST.Element, next: State): State => {
      if (element.type === 'Quantifier') return repeat(element.element, element.min, element.max, next);
      if (element.type === 'Assertion') return this.and([assertion(element), next]);
      if ('alternatives' in element) return either(element.alternatives, next);
      return this.char(setOf(element as CharElement), next);
    };

    const match = either(pattern.alternatives, this.TRUE);
    const isAnchored = pattern.alternatives.every(
      ({ elements: [first] }) => first?.type === 'Assertion' && first.kind === 'start',
    );
    if (isAnchored) return match;
    const later: State = this.char(
      ANY,
      this.lazy(() => this.or([match, later])),
    );
    return this.or([match, later]);
  }

  /** The state that accepts one text and no other. */
  exactly(chars: readonly CharSet[]): State {
    return chars.reduceRight((next, set) => this.char(set, next), this.edge('end'));
  }

  accepts(state: State, behind: Behind): boolean {
    return this.step(state, behind, END) === this.TRUE;
  }

  matches(start: State, text: string): boolean {
    this.budget.spend(1 + text.length / 8);
    let state = start;
    let behind: Behind = BEHIND.start;
    for (const letter of text) {
      const char = letter.codePointAt(0) as number;
      state = this.step(state, behind, char);
      behind = behindOf(char);
    }
    return this.accepts(state, behind);
  }

  step(state: State, behind: Behind, char: number): State {
    const known = remember(this.transitions, state, () => new Map());
    return remember(known, char * 3 + behind, () => this.derive(state, behind, char));
  }

  private edge(test: 'start' | 'end' | 'word'): State {
    return this.atom(test, { test });
  }

  private char(set: CharSet, next: State): State {
    return this.atom(`c${this.chars++}`, { test: 'char', set, next });
  }

  private passes(atom: Test, behind: Behind, char: number): boolean {
    if (atom.test === 'char') return includes(atom.set, char);
    if (atom.test === 'word') return (behind === BEHIND.word) !== includes(WORD, char);
    return atom.test === 'start' ? behind === BEHIND.start : char === END;
  }

  /** What must hold of the text after `char`, for `start` to hold of the text from `char` on. */
  private derive(start: State, behind: Behind, char: number): State {
    const derived = new Map<State, State>();
    const open = new Set<State>();
    let loopsCut = 0;
    const visit = (state: State): State => {
      this.budget.spend(0.5);
      if (state.op === 'not') return this.not(visit(state.body));
      if (state.op === 'and') return this.and(state.body.map(visit));
      if (state.op === 'atom') {
        if (!this.passes(state.body, behind, char)) return this.FALSE;
        return state.body.test === 'char' ? state.body.next : this.TRUE;
      }
      // A loop that came round without reading anything, as `(a*)*` can, matches nothing new.
      if (open.has(state)) {
        loopsCut++;
        return this.FALSE;
      }
      const cutBefore = loopsCut;
      open.add(state);
      const result = derived.get(state) ?? visit(state.body());
      open.delete(state);
      if (loopsCut === cutBefore) derived.set(state, result);
      return result;
    };
    return visit(start);
  }
}
