import type { Automaton, Language, LeftContext, State } from './automaton.ts';

/** A text, and the state that it leads to. `length` counts code points. */
interface Prefix {
  state: State;
  behind: LeftContext;
  text: string;
  length: number;
}

const keyOf = ({ state, behind }: Prefix): number => behind.id * 2 ** 26 + state.id;

/** Looks for a text that an automaton accepts: depth first up to the minimum length, and breadth first from there. */
export class TextSearch {
  private readonly automaton: Automaton;
  private readonly alphabet: number[];
  /** The shortest length at which the breadth-first search has reached each state. */
  private readonly reached = new Map<number, number>();

  constructor(automaton: Automaton, alphabet: number[]) {
    this.automaton = automaton;
    this.alphabet = alphabet;
  }

  find({ start, lookbehinds }: Language, minLength: number, maxLength: number): string | null {
    const stack: Prefix[] = [{ state: start, behind: this.automaton.beginning(lookbehinds), text: '', length: 0 }];
    const seen = new Set<string>();
    const firstVisits = new Map<number, Prefix | null>();
    for (let prefix = stack.pop(); prefix; prefix = stack.pop()) {
      const key = keyOf(prefix);
      if (seen.has(`${key} ${prefix.length}`)) continue;
      seen.add(`${key} ${prefix.length}`);
      if (prefix.length >= minLength) {
        const text = this.complete(prefix, maxLength);
        if (text !== null) return text;
        continue;
      }
      stack.push(...this.successors(prefix).reverse());
      const earlier = firstVisits.get(key);
      if (earlier === undefined) firstVisits.set(key, prefix);
      else if (earlier && earlier.length < prefix.length && prefix.text.startsWith(earlier.text)) {
        firstVisits.set(key, null);
        stack.push(repeatLoop(earlier, prefix, minLength));
      }
    }
    return null;
  }

  /** Extends a prefix by the shortest text that reaches an accepting state. */
  private complete(from: Prefix, maxLength: number): string | null {
    const queue = [from];
    for (const prefix of queue) {
      const key = keyOf(prefix);
      if (prefix.length > maxLength || prefix.length >= (this.reached.get(key) ?? Number.POSITIVE_INFINITY)) continue;
      this.reached.set(key, prefix.length);
      if (this.automaton.accepts(prefix.state, prefix.behind)) return prefix.text;
      queue.push(...this.successors(prefix));
    }
    return null;
  }

  private successors({ state, behind, text, length }: Prefix): Prefix[] {
    this.automaton.budget.spend(1 + this.alphabet.length / 2);
    const prefixes = this.alphabet.map((char) => ({
      state: this.automaton.step(state, behind, char),
      behind: this.automaton.past(behind, char),
      text: text + String.fromCodePoint(char),
      length: length + 1,
    }));
    return prefixes.filter((prefix) => prefix.state !== this.automaton.FALSE);
  }
}

/** Repeats a loop for as long as the text stays within `length`, so that a long text costs no more than a short one. */
function repeatLoop(earlier: Prefix, later: Prefix, length: number): Prefix {
  const period = later.length - earlier.length;
  const rounds = Math.floor((length - later.length) / period);
  const text = later.text + later.text.slice(earlier.text.length).repeat(rounds);
  return { ...later, text, length: later.length + rounds * period };
}
