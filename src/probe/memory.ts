import { DAY_MS } from '../base/time.ts';
import type { CheckResult, Finding } from './result.ts';
import type { Era, Transport } from './vocabulary.ts';

const MEMORY_LIFE_MS = DAY_MS;

export interface PageMemo {
  /** Of the reply's text. Request ids are the same in every check, so an unchanged page has the same digest. */
  digest: string;
  next: string | null;
  count: number;
}

/** What a list's pages came to, so that the same pages need not be parsed again. */
export interface ListMemo {
  /** Stands for the settings that the analysis depended on. */
  key: string;
  pages: PageMemo[];
  hash: string;
  findings: Finding[];
  missing: string[];
  /** As a stateless list names it. */
  server: CheckResult['server'];
}

/** How to open a session that worked. */
export interface Offer {
  revision: string;
  withHeader: boolean;
}

/** What worked last time. Only the probe looks inside. */
export interface ProbeMemory {
  negotiatedAt: number;
  transport: Transport;
  /** The eras that work, the newer first. */
  eras: Era[];
  /** The era of the next check, where they alternate. */
  turn: Era;
  offer: Offer | null;
  /** What negotiation found, and a check that skips it cannot see. */
  findings: Finding[];
  lists: Partial<Record<Era, ListMemo>>;
}

export function isFresh(memory: ProbeMemory, now: number): boolean {
  return Math.abs(now - memory.negotiatedAt) < MEMORY_LIFE_MS;
}

/** Probers of one server take its eras in the same turn, or they would not be judging the same thing. */
export function inStepWith(memory: ProbeMemory | null, leader: ProbeMemory | null | undefined): ProbeMemory | null {
  return memory?.eras.length === 2 && leader?.eras.length === 2 ? { ...memory, turn: leader.turn } : memory;
}
