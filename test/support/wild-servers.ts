import { SIGN_IN_CASES } from './wild/authorization.ts';
import { COMBINED_CASES } from './wild/combinations.ts';
import { EDGE_CASES } from './wild/edge.ts';
import { FRAMING_CASES } from './wild/framing.ts';
import { LIST_CASES } from './wild/lists.ts';
import { SESSION_CASES } from './wild/sessions.ts';

/**
 * Servers that behave as real ones are reported to, and the verdict that each deserves (model-labelled). See wild/kit.ts
 * for the shape. `waits` marks one that makes a client sit out a timer; `loopback: false` one whose URL is no server.
 */
export const WILD_SERVERS = [
  ...EDGE_CASES,
  ...FRAMING_CASES,
  ...SESSION_CASES,
  ...LIST_CASES,
  ...SIGN_IN_CASES,
  ...COMBINED_CASES,
];
