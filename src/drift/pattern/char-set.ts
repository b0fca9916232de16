import type { AST } from '@eslint-community/regexpp';
import { getOrCreate, once } from '../../base/memo.ts';
import type { Budget } from '../logic/budget.ts';
import { hasFlag } from './syntax.ts';

/** Code points, as ranges in order that include both ends. */
export type CharSet = readonly (readonly [number, number])[];

export type CharElement = AST.Character | AST.CharacterSet | AST.CharacterClass;

const LAST = 0x10ffff;
export const ANY: CharSet = [[0, LAST]];

function spanning(...ranges: string[]): CharSet {
  return ranges.map((range) => [range.charCodeAt(0), range.charCodeAt(range.length - 1)]);
}

export const WORD = spanning('0-9', 'A-Z', '_', 'a-z');
const DIGIT = spanning('0-9');
const LINE_END = spanning('\n', '\r', '\u2028-\u2029');
const SPACE = spanning(
  '\t-\r',
  ' ',
  '\xa0',
  '\u1680',
  '\u2000-\u200a',
  '\u2028-\u2029',
  '\u202f',
  '\u205f',
  '\u3000',
  '\ufeff',
);

export function includes(set: CharSet, char: number): boolean {
  let [low, high] = [0, set.length - 1];
  while (low <= high) {
    const middle = (low + high) >> 1;
    const [first, last] = set[middle] as CharSet[number];
    if (char < first) high = middle - 1;
    else if (char > last) low = middle + 1;
    else return true;
  }
  return false;
}

function complement(set: CharSet): CharSet {
  const gaps: [number, number][] = [];
  let next = 0;
  for (const [first, last] of set.toSorted((a, b) => a[0] - b[0])) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return next <= LAST ? [...gaps, [next, LAST]] : gaps;
}

const everyCharacter = once(() => {
  const units = new Uint16Array(2 * LAST);
  let length = 0;
  for (let char = 0; char <= 0xffff; char++) if (char < 0xd800 || char > 0xdfff) units[length++] = char;
  for (let offset = 0; offset <= LAST - 0x10000; offset++) {
    units[length++] = 0xd800 + (offset >> 10);
    units[length++] = 0xdc00 + (offset & 0x3ff);
  }
  return new TextDecoder('utf-16le').decode(units.subarray(0, length));
});

/** A scan is charged to the budget even when it is cached, so that no result depends on what ran before. */
const PROPERTY_SCAN_STEPS = 10_000;
const scanned = new Map<string, CharSet>();

/** Reads a Unicode property from the runtime's own RegExp, which cannot backtrack on a single character class. */
function scanProperty(property: string): CharSet {
  const text = everyCharacter();
  return Array.from(text.matchAll(new RegExp(`\\p{${property}}{1,4096}`, 'gu')), ({ 0: run }) => [
    run.codePointAt(0) as number,
    [...run.slice(-2)].at(-1)?.codePointAt(0) as number,
  ]);
}

export class CharSets {
  private readonly budget: Budget;
  private readonly known = new Map<string, CharSet>();
  private readonly properties = new Map<string, CharSet>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  /** Elements that are written alike get one and the same set. */
  of(element: CharElement): CharSet {
    const [ignoreCase, dotAll] = [hasFlag(element, 'ignoreCase'), hasFlag(element, 'dotAll')];
    const key = `${ignoreCase} ${dotAll} ${element.type === 'Character' ? element.value : element.raw}`;
    return getOrCreate(this.known, key, () => (dotAll && element.raw === '.' ? ANY : this.build(element, ignoreCase)));
  }

  private build(element: CharElement | AST.CharacterClassRange, ignoreCase: boolean): CharSet {
    if (element.type === 'Character') return this.range(element.value, element.value, ignoreCase);
    if (element.type === 'CharacterClassRange') return this.range(element.min.value, element.max.value, ignoreCase);
    if (element.type === 'CharacterSet' && element.kind === 'any') return complement(LINE_END);
    const members =
      element.type === 'CharacterClass'
        ? (element as AST.ClassRangesCharacterClass).elements.flatMap((part) => this.build(part, ignoreCase))
        : this.named(element);
    this.budget.spend(members.length / 4);
    const others = complement(members);
    return element.negate ? others : complement(others);
  }

  private range(first: number, last: number, ignoreCase: boolean): CharSet {
    const ranges: [number, number][] = [[first, last]];
    if (!ignoreCase) return ranges;
    for (let char = first; char <= Math.min(last, 0xffff); char++) {
      this.budget.spend(0.25);
      const letter = String.fromCharCode(char);
      for (const other of [letter.toLowerCase(), letter.toUpperCase()]) {
        if (other !== letter && other.length === 1) ranges.push([other.charCodeAt(0), other.charCodeAt(0)]);
      }
    }
    return complement(complement(ranges));
  }

  private named(element: AST.EscapeCharacterSet | AST.UnicodePropertyCharacterSet): CharSet {
    if (element.kind !== 'property') return { digit: DIGIT, space: SPACE, word: WORD }[element.kind];
    const property = element.value === null ? element.key : `${element.key}=${element.value}`;
    return getOrCreate(this.properties, property, () => {
      this.budget.spend(PROPERTY_SCAN_STEPS);
      return getOrCreate(scanned, property, () => scanProperty(property));
    });
  }
}

/** Ranges to draw example characters from, the most readable first. Lone surrogates are left out. */
const BY_READABILITY: CharSet = [
  ...spanning('a-z', '0-9', 'A-Z', '--/', '!-~', ' ', '\n', '\xa1-\ud7ff', '\0-\xa0', '\ue000-\uffff'),
  [0x10000, LAST],
];

/** One character for each class of characters that the sets cannot tell apart. */
export function representatives(sets: readonly CharSet[], budget: Budget): number[] {
  const cuts = [...new Set(sets.flat().flatMap(([first, last]) => [first, last + 1]))].sort((a, b) => a - b);
  const bySignature = new Map<string, number>();
  for (const [first, last] of BY_READABILITY) {
    for (const char of [first, ...cuts.filter((cut) => cut > first && cut <= last)]) {
      budget.spend(1 + sets.length / 8);
      getOrCreate(bySignature, sets.map((set) => Number(includes(set, char))).join(''), () => char);
    }
  }
  return [...bySignature.values()];
}
