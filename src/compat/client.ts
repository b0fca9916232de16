import type { Opening } from '../probe/openings/opening.ts';
import type { Condition } from './conditions/condition.ts';
import type { Connection, Setup, StdioConnection } from './setup.ts';
import type { ClientTraits } from './view.ts';
import { type Effect, GAP_WORDS, type Strength } from './vocabulary.ts';

export interface Citation {
  strength: Strength;
  /** The date of the source or, if it has none, the date when it was read. */
  date: string;
  source: string;
}

/** `fine`: the client handles it. `lifted`: it handles it now, but once did not. Neither produces a reason. */
type RuleEffect = Effect | 'fine' | 'lifted';

export interface Rule extends Citation {
  id: string;
  /** Any of them fires the rule. */
  when: readonly Condition[];
  effect: RuleEffect;
  /** What the client then does. It completes a sentence that starts with the client's name. */
  consequence: string;
}

export interface Client extends ClientTraits {
  name: string;
  version: string;
  /** Where its rules come from. It is cited for each known problem on which the client has no rule. */
  basis: Citation;
  /** What it sends when it connects, in each era that it speaks. */
  openings: { source: Citation; handshake: Opening; stateless?: Opening };
  /** A sentence on the JSON Schema dialects that it validates with, where that is known. The rules apply them. */
  dialects?: string;
  rules: readonly Rule[];
  setup(connection: Connection): Setup;
  /** Absent for a client that cannot start a command. */
  stdioSetup?(stdio: StdioConnection): Setup;
}

const DEFAULT_CONSEQUENCES: Record<RuleEffect, string> = {
  server: 'loads no tools',
  request: 'fails the whole model request, with the tools of every other server',
  'sign-in': 'cannot authorize',
  tool: 'drops those tools',
  cut: 'cuts them short',
  setup: 'needs one from you',
  unknown: GAP_WORDS,
  note: 'carries on',
  fine: 'copes',
  lifted: 'copes now',
};

type Row = readonly [id: string, when: Condition | readonly Condition[], effect: RuleEffect, consequence?: string];

/** The rules that one source gives. */
export function cite(citation: Citation, ...rows: Row[]): Rule[] {
  return rows.map(([id, when, effect, consequence = DEFAULT_CONSEQUENCES[effect]]) => ({
    id,
    when: [when].flat(),
    effect,
    consequence,
    ...citation,
  }));
}

const citing =
  (strength: Strength) =>
  (date: string, source: string): Citation => ({ strength, date, source });

export const code = citing('code');
export const doc = citing('doc');
export const report = citing('report');
export const secondHand = citing('2nd');

/** Cites a source that was searched and does not answer the question. */
export function inferredFrom({ date, source }: Citation): Citation {
  return { strength: 'inference', date, source: `not stated in ${source}` };
}
