import { visitRegExpAST } from '@eslint-community/regexpp';
import type { Budget } from '../budget.ts';
import { remember } from '../memo.ts';
import { Automaton, type State } from './automaton.ts';
import { type CharElement, type CharSet, CharSets, representatives, WORD } from './char-set.ts';
import { TextSearch } from './search.ts';
import { parsePattern } from './syntax.ts';

interface Language {
  start: State;
  sets: CharSet[];
}

interface TextQuery {
  matching: string[];
  notMatching: string[];
  except: string[];
  minLength: number;
  maxLength: number;
}

/** Remote patterns: matched in linear time, and searched for a text that tells them apart. */
export class Patterns {
  private readonly budget: Budget;
  private readonly automaton: Automaton;
  private readonly charSets: CharSets;
  private readonly syntax = new Map<string, ReturnType<typeof parsePattern>>();
  private readonly languages = new Map<string, Language>();
  private readonly verdicts = new Map<string, Map<string, boolean>>();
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
    this.budget.spend(0.25);
    const verdicts = remember(this.verdicts, source, () => new Map());
    return remember(verdicts, text, () => this.automaton.matches(this.language(source).start, text));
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
      return new TextSearch(this.automaton, representatives(sets, this.budget)).find(
        start,
        query.minLength,
        query.maxLength,
      );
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
      const keyOf = (element: CharElement): string => (element.type === 'Character' ? `${element.value}` : element.raw);
      const setOf = (element: CharElement): CharSet => remember(sets, keyOf(element), () => this.charSets.of(element));
      const collect = (element: CharElement): void => {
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
}
