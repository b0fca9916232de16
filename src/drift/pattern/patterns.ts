import { type AST, visitRegExpAST } from '@eslint-community/regexpp';
import { getOrCreate } from '../../base/memo.ts';
import type { Budget } from '../logic/budget.ts';
import { Automaton, type Language } from './automaton.ts';
import { type CharElement, type CharSet, CharSets, representatives, WORD } from './char-set.ts';
import { TextSearch } from './search.ts';
import { parsePattern } from './syntax.ts';

interface Compiled extends Language {
  sets: CharSet[];
}

interface TextQuery {
  matching: string[];
  notMatching: string[];
  except: string[];
  minLength: number;
  maxLength: number;
}

/** Matches a server's regular expressions in linear time, and finds strings that match some of them but not others. */
export class Patterns {
  private readonly budget: Budget;
  private readonly automaton: Automaton;
  private readonly charSets: CharSets;
  private readonly syntax = new Map<string, ReturnType<typeof parsePattern>>();
  private readonly languages = new Map<string, Compiled>();
  private readonly matchResults = new Map<string, Map<string, boolean>>();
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
    const matchResults = getOrCreate(this.matchResults, source, () => new Map());
    return getOrCreate(matchResults, text, () => this.automaton.matches(this.language(source), text));
  }

  /** A short text that satisfies the query, or null if there is none. */
  find(query: TextQuery): string | null {
    return getOrCreate(this.texts, JSON.stringify(query), () => {
      const wanted = query.matching.map((source) => this.language(source));
      const unwanted = [
        ...query.notMatching.map((source) => this.language(source)),
        ...query.except.map((text) => this.literal(text)),
      ];
      const start = this.automaton.without(
        this.automaton.and(wanted.map((language) => language.start)),
        this.automaton.or(unwanted.map((language) => language.start)),
      );
      const all = [...wanted, ...unwanted];
      const sets = [...new Set(all.flatMap((language) => language.sets))];
      const lookbehinds = all.flatMap((language) => language.lookbehinds);
      return new TextSearch(this.automaton, representatives(sets, this.budget)).find(
        { start, lookbehinds },
        query.minLength,
        query.maxLength,
      );
    });
  }

  private parsed(source: string): ReturnType<typeof parsePattern> {
    return getOrCreate(this.syntax, source, () => {
      this.budget.spend(2 * source.length);
      return parsePattern(source);
    });
  }

  private language(source: string): Compiled {
    return getOrCreate(this.languages, source, () => {
      const pattern = this.parsed(source);
      if (typeof pattern === 'string') return { start: this.automaton.FALSE, lookbehinds: [], sets: [] };
      const sets = new Map<AST.Node, CharSet>();
      const lookingBack: (AST.LookbehindAssertion | AST.WordBoundaryAssertion)[] = [];
      const collect = (element: CharElement): void => {
        if (!element.parent.type.startsWith('CharacterClass')) sets.set(element, this.charSets.of(element));
      };
      visitRegExpAST(pattern, {
        onCharacterEnter: collect,
        onCharacterSetEnter: collect,
        onCharacterClassEnter: collect,
        onAssertionEnter: (assertion) => {
          if (assertion.kind === 'word') sets.set(assertion, WORD);
          if (assertion.kind === 'lookbehind' || assertion.kind === 'word') lookingBack.push(assertion);
        },
      });
      const language = this.automaton.compile(pattern, lookingBack, (element) => sets.get(element) as CharSet);
      return { ...language, sets: [...new Set(sets.values())] };
    });
  }

  private literal(text: string): Compiled {
    const sets = Array.from(text, (letter): CharSet => {
      const char = letter.codePointAt(0) as number;
      return [[char, char]];
    });
    return { start: this.automaton.exactly(sets), lookbehinds: [], sets };
  }
}
