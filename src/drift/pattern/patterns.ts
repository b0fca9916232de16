import { visitRegExpAST } from '@eslint-community/regexpp';
import type { Budget } from '../budget.ts';
import { remember } from '../memo.ts';
import { Automaton, type Behind, behindOf, type State } from './automaton.ts';
import { type CharSet, CharSets, representatives, WORD } from './char-set.ts';
import { parsePattern } from './syntax.ts';

interface Language {
  start: State;
  sets: CharSet[];
}

export interface TextQuery {
  matching: string[];
  notMatching: string[];
  except: string[];
  minLength: number;
  maxLength: number;
}

/** A text that was read up to `state`, as a chain from its last character back. */
interface Trail {
  state: State;
  behind: Behind;
  char: number;
  previous?: Trail;
}

/** Remote patterns: matched in linear time, and searched for a text that tells them apart. */
export class Patterns {
  private readonly budget: Budget;
  private readonly automaton: Automaton;
  private readonly charSets: CharSets;
  private readonly syntax = new Map<string, ReturnType<typeof parsePattern>>();
  private readonly languages = new Map<string, Language>();
  private readonly texts = new Map<string, string | null>();

  constructor(budget: Budget) {
    this.budget = budget;
    this.automaton = new Automaton(budget);
    this.charSets = new CharSets(budget);
  }

  isValid(source: string): boolean {
    return this.parsed(source) !== 'invalid';
  }

  /** Only a supported pattern may be matched or searched. */
  isSupported(source: string): boolean {
    return typeof this.parsed(source) !== 'string';
  }

  matches(source: string, text: string): boolean {
    return this.automaton.matches(this.language(source).start, text);
  }

  /** A short text that answers the query, or null if there is none. */
  find(query: TextQuery): string | null {
    return remember(this.texts, JSON.stringify(query), () => {
      const wanted = query.matching.map((source) => this.language(source));
      const unwanted = [
        ...query.notMatching.map((source) => this.language(source)),
        ...query.except.map((text) => this.literal(text)),
      ];
      const start = this.automaton.without(
        this.automaton.and(wanted.map((language) => language.start)),
        this.automaton.or(unwanted.map((language) => language.start)),
      );
      const sets = [WORD, ...[...wanted, ...unwanted].flatMap((language) => language.sets)];
      return this.search(start, representatives(sets, this.budget), query);
    });
  }

  private parsed(source: string): ReturnType<typeof parsePattern> {
    return remember(this.syntax, source, () => {
      this.budget.spend(2 * source.length);
      return parsePattern(source);
    });
  }

  private language(source: string): Language {
    return remember(this.languages, source, () => {
      const pattern = this.parsed(source);
      if (typeof pattern === 'string') return { start: this.automaton.FALSE, sets: [] };
      const sets = new Map<string, CharSet>();
      const keyOf = (element: Parameters<CharSets['of']>[0]): string =>
        element.type === 'Character' ? `${element.value}` : element.raw;
      const setOf = (element: Parameters<CharSets['of']>[0]): CharSet =>
        remember(sets, keyOf(element), () => this.charSets.of(element));
      const collect = (element: Parameters<CharSets['of']>[0]): void => {
        if (!element.parent.type.startsWith('CharacterClass')) setOf(element);
      };
      visitRegExpAST(pattern, {
        onCharacterEnter: collect,
        onCharacterSetEnter: collect,
        onCharacterClassEnter: collect,
      });
      return { start: this.automaton.searching(pattern, setOf), sets: [...sets.values()] };
    });
  }

  private literal(text: string): Language {
    const sets = Array.from(text, (letter): CharSet => {
      const char = letter.codePointAt(0) as number;
      return [[char, char]];
    });
    return { start: this.automaton.exactly(sets), sets };
  }

  /** Breadth first. Up to the least length, a state counts as new at every length that it is reached at. */
  private search(start: State, alphabet: number[], { minLength, maxLength }: TextQuery): string | null {
    const seen = new Set<number>();
    let layer: Trail[] = [{ state: start, behind: 'start', char: 0 }];
    for (let length = 0; length <= maxLength && layer.length > 0; length++) {
      for (const trail of layer) {
        const text = this.automaton.accepts(trail.state, trail.behind) ? this.spell(trail, minLength - length) : null;
        if (text !== null) return text;
      }
      if (length < minLength) seen.clear();
      layer = layer.flatMap((previous) => this.successors(previous, alphabet, seen));
    }
    return null;
  }

  private successors(previous: Trail, alphabet: number[], seen: Set<number>): Trail[] {
    this.budget.spend(alphabet.length / 4);
    const trails: Trail[] = [];
    for (const char of alphabet) {
      const state = this.automaton.step(previous.state, previous.behind, char);
      const behind = behindOf(char);
      const key = state.id * 2 + Number(behind === 'word');
      if (state !== this.automaton.FALSE && !seen.has(key)) trails.push({ state, behind, char, previous });
      seen.add(key);
    }
    return trails;
  }

  /** The trail's text, made `missing` characters longer by repeating one that leaves the state as it was. */
  private spell(last: Trail, missing: number): string | null {
    let text = '';
    let toAdd = Math.max(0, missing);
    for (let trail = last; trail.previous; trail = trail.previous) {
      this.budget.spend(0.1);
      const repeats = toAdd > 0 && this.automaton.step(trail.state, trail.behind, trail.char) === trail.state;
      text = String.fromCodePoint(trail.char).repeat(repeats ? toAdd + 1 : 1) + text;
      if (repeats) toAdd = 0;
    }
    return toAdd === 0 ? text : null;
  }
}
