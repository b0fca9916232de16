import type { Automaton, Behind, Language, State } from './automaton.ts';

/** A text, and the state that it leads to. `length` counts code points. */
interface Reading {
  state: State;
  behind: Behind;
  text: string;
  length: number;
}

const keyOf = ({ state, behind }: Reading): number => behind.id * 2 ** 26 + state.id;

/** Looks for a text that an automaton accepts: depth first up to the least length, and breadth first from there. */
export class TextSearch {
  private readonly automaton: Automaton;
  private readonly alphabet: number[];
  /** The least length at which the breadth-first part has been in each state. */
  private readonly reached = new Map<number, number>();

  constructor(automaton: Automaton, alphabet: number[]) {
    this.automaton = automaton;
    this.alphabet = alphabet;
  }

  find({ start, lookbehinds }: Language, minLength: number, maxLength: number): string | null {
    const stack: Reading[] = [{ state: start, behind: this.automaton.beginning(lookbehinds), text: '', length: 0 }];
    const seen = new Set<string>();
    const firstVisits = new Map<number, Reading | null>();
    for (let reading = stack.pop(); reading; reading = stack.pop()) {
      const key = keyOf(reading);
      if (seen.has(`${key} ${reading.length}`)) continue;
      seen.add(`${key} ${reading.length}`);
      if (reading.length >= minLength) {
        const text = this.complete(reading, maxLength);
        if (text !== null) return text;
        continue;
      }
      stack.push(...this.successors(reading).reverse());
      const earlier = firstVisits.get(key);
      if (earlier === undefined) firstVisits.set(key, reading);
      else if (earlier && earlier.length < reading.length && reading.text.startsWith(earlier.text)) {
        firstVisits.set(key, null);
        stack.push(goRound(earlier, reading, minLength));
      }
    }
    return null;
  }

  /** The shortest way on to an accepting state. */
  private complete(from: Reading, maxLength: number): string | null {
    const queue = [from];
    for (const reading of queue) {
      const key = keyOf(reading);
      if (reading.length > maxLength || reading.length >= (this.reached.get(key) ?? Number.POSITIVE_INFINITY)) continue;
      this.reached.set(key, reading.length);
      if (this.automaton.accepts(reading.state, reading.behind)) return reading.text;
      queue.push(...this.successors(reading));
    }
    return null;
  }

  private successors({ state, behind, text, length }: Reading): Reading[] {
    this.automaton.budget.spend(1 + this.alphabet.length / 2);
    const readings = this.alphabet.map((char) => ({
      state: this.automaton.step(state, behind, char),
      behind: this.automaton.past(behind, char),
      text: text + String.fromCodePoint(char),
      length: length + 1,
    }));
    return readings.filter((reading) => reading.state !== this.automaton.FALSE);
  }
}

/** Repeats a loop for as long as the text stays within `length`, so that a long text costs no more than a short one. */
function goRound(earlier: Reading, later: Reading, length: number): Reading {
  const period = later.length - earlier.length;
  const rounds = Math.floor((length - later.length) / period);
  const text = later.text + later.text.slice(earlier.text.length).repeat(rounds);
  return { ...later, text, length: later.length + rounds * period };
}
