import type { Condition } from './conditions/condition.ts';
import type { Connection, Setup } from './setup.ts';
import type { ClientTraits } from './view.ts';
import { type ClientId, type Effect, GAP_WORDS, type Strength } from './vocabulary.ts';

export interface Citation {
  strength: Strength;
  /** Of the source, or of its reading if it has none. */
  date: string;
  source: string;
}

/** `fine`: the client copes. `lifted`: it copes now, and once did not. Neither ever gives a reason. */
type RuleEffect = Effect | 'fine' | 'lifted';

export interface Rule extends Citation {
  id: string;
  /** Any of them fires the rule. */
  when: readonly Condition[];
  effect: RuleEffect;
  /** What the client then does, to follow its name. */
  does: string;
}

export interface Client extends ClientTraits {
  id: ClientId;
  name: string;
  version: string;
  /** Where its rules come from. A hazard on which it has no rule is unknown there. */
  basis: Citation;
  rules: readonly Rule[];
  setup(connection: Connection): Setup;
}

const USUAL_WORDS: Record<RuleEffect, string> = {
  server: 'loads no tools',
  request: 'fails the whole model request, with the tools of every other server',
  'sign-in': 'cannot sign in',
  tool: 'drops those tools',
  cut: 'cuts them short',
  setup: 'needs one from you',
  unknown: GAP_WORDS,
  note: 'carries on',
  fine: 'copes',
  lifted: 'copes now',
};

type Row = readonly [id: string, when: Condition | readonly Condition[], effect: RuleEffect, does?: string];

/** The rules that one source gives. */
export function cite(citation: Citation, ...rows: Row[]): Rule[] {
  return rows.map(([id, when, effect, does = USUAL_WORDS[effect]]) => ({
    id,
    when: [when].flat(),
    effect,
    does,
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

/** For what is unknown: where the answer was looked for. */
export const notIn = (citation: Citation): Citation => ({ ...citation, source: `Not covered by ${citation.source}` });
