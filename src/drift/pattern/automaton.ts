import type { AST } from '@eslint-community/regexpp';
import { getOrCreate, once } from '../../base/memo.ts';
import { type Formula, Formulas } from '../logic/formula.ts';
import { ANY, type CharElement, type CharSet, includes, WORD } from './char-set.ts';

type Test =
  { test: 'start' | 'end' } | { test: 'char'; set: CharSet; next: State } | { test: 'behind'; lookbehind: State };

/** A condition on the rest of a text. Lookaheads, and patterns that must not match, are plain `and` and `not`. */
export type State = Formula<Test>;

/** What a pattern can observe of the text read so far. Equal contexts are one object. */
export interface LeftContext {
  id: number;
  isAtStart: boolean;
  /** The state to which the text so far has brought each lookbehind. */
  lookbehinds: Map<State, State>;
  after: Map<number, LeftContext>;
  transitions: Map<State, Map<number, State>>;
}

/** The texts with a match anywhere in them. */
export interface Language {
  start: State;
  /** Each accepts the texts that end in a match of one lookbehind. */
  lookbehinds: State[];
}

const END = -1;

function isAnchored({ elements: [first] }: AST.Alternative): boolean {
  if (first?.type === 'Group') return first.alternatives.every(isAnchored);
  return first?.type === 'Assertion' && first.kind === 'start';
}

/** Runs patterns by Brzozowski derivatives: one step for each character, with no backtracking. */
export class Automaton extends Formulas<Test> {
  private readonly leftContexts = new Map<string, LeftContext>();
  private readonly wordEnding = once(() => this.anywhere(this.char(WORD, this.edge('end'))));
  private chars = 0;

  compile(
    pattern: AST.Pattern,
    lookingBack: (AST.LookbehindAssertion | AST.WordBoundaryAssertion)[],
    setOf: (element: CharElement) => CharSet,
  ): Language {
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
      if (element.kind === 'start' || element.kind === 'end') return this.edge(element.kind);
      if (element.kind === 'lookahead') return either(element.alternatives, this.TRUE);
      const lookbehind = endings.get(element) as State;
      const before = this.atom(`behind ${lookbehind.id}`, { test: 'behind', lookbehind });
      if (element.kind === 'lookbehind') return before;
      const after = this.char(WORD, this.TRUE);
      return this.or([this.without(before, after), this.without(after, before)]);
    };

    const one = (element: AST.Element, next: State): State => {
      if (element.type === 'Quantifier') return repeat(element.element, element.min, element.max, next);
      if (element.type === 'Assertion') {
        return this.and([
          'negate' in element && element.negate ? this.not(assertion(element)) : assertion(element),
          next,
        ]);
      }
      if ('alternatives' in element) return either(element.alternatives, next);
      return this.char(setOf(element as CharElement), next);
    };

    const endings = new Map<AST.Assertion, State>();
    for (const element of lookingBack) {
      const ending =
        element.kind === 'word' ? this.wordEnding() : this.anywhere(either(element.alternatives, this.edge('end')));
      endings.set(element, ending);
    }
    const match = either(pattern.alternatives, this.TRUE);
    const start = pattern.alternatives.every(isAnchored) ? match : this.anywhere(match);
    return { start, lookbehinds: [...new Set(endings.values())] };
  }

  /** The state that accepts one text and no other. */
  exactly(chars: readonly CharSet[]): State {
    return chars.reduceRight((next, set) => this.char(set, next), this.edge('end'));
  }

  accepts(state: State, behind: LeftContext): boolean {
    return this.step(state, behind, END) === this.TRUE;
  }

  matches({ start, lookbehinds }: Language, text: string): boolean {
    this.budget.spend(1 + text.length / 8);
    let state = start;
    let behind = this.beginning(lookbehinds);
    for (const letter of text) {
      const char = letter.codePointAt(0) as number;
      state = this.step(state, behind, char);
      behind = this.past(behind, char);
    }
    return this.accepts(state, behind);
  }

  step(state: State, behind: LeftContext, char: number): State {
    const known = getOrCreate(behind.transitions, state, () => new Map());
    return getOrCreate(known, char, () => this.derive(state, behind, char));
  }

  beginning(lookbehinds: State[]): LeftContext {
    return this.behind(
      true,
      lookbehinds.map((lookbehind) => [lookbehind, lookbehind]),
    );
  }

  past(behind: LeftContext, char: number): LeftContext {
    return getOrCreate(behind.after, char, () =>
      this.behind(
        false,
        Array.from(behind.lookbehinds, ([lookbehind, state]) => [lookbehind, this.step(state, behind, char)]),
      ),
    );
  }

  private behind(isAtStart: boolean, lookbehinds: [State, State][]): LeftContext {
    this.budget.spend(1 + lookbehinds.length);
    const key = `${isAtStart} ${lookbehinds.flat().map(({ id }) => id)}`;
    return getOrCreate(this.leftContexts, key, () => ({
      id: this.leftContexts.size,
      isAtStart,
      lookbehinds: new Map(lookbehinds),
      after: new Map(),
      transitions: new Map(),
    }));
  }

  private anywhere(match: State): State {
    const later: State = this.char(
      ANY,
      this.lazy(() => this.or([match, later])),
    );
    return this.or([match, later]);
  }

  private edge(test: 'start' | 'end'): State {
    return this.atom(test, { test });
  }

  private char(set: CharSet, next: State): State {
    return this.atom(`c${this.chars++}`, { test: 'char', set, next });
  }

  private passes(atom: Test, behind: LeftContext, char: number): boolean {
    if (atom.test === 'char') return includes(atom.set, char);
    if (atom.test === 'behind') return this.accepts(behind.lookbehinds.get(atom.lookbehind) as State, behind);
    return atom.test === 'start' ? behind.isAtStart : char === END;
  }

  /** What must hold of the text after `char`, for `start` to hold of the text from `char` on. */
  private derive(start: State, behind: LeftContext, char: number): State {
    this.budget.spend(2);
    const derived = new Map<State, State>();
    const open = new Set<State>();
    let loopsCut = 0;
    const visit = (state: State): State => {
      this.budget.spend(0.5);
      if (state.op === 'not') return this.not(visit(state.body));
      if (state.op === 'and') {
        this.budget.spend(state.body.length / 2);
        // Outside a loop, a part's derivative is the same wherever the part occurs, so the cached one is used.
        return this.and(state.body.map((part) => (open.size > 0 ? visit(part) : this.step(part, behind, char))));
      }
      if (state.op === 'atom') {
        if (!this.passes(state.body, behind, char)) return this.FALSE;
        return state.body.test === 'char' ? state.body.next : this.TRUE;
      }
      // A loop that repeats without consuming a character, as `(a*)*` can, matches nothing new.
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
