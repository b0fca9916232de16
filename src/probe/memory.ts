import { DAY_MS } from '../base/time.ts';
import type { Tool } from '../drift/tool-list.ts';
import type { CheckResult, Finding } from './result.ts';
import type { Era, OptionalList, Transport } from './vocabulary.ts';

const MEMORY_TTL_MS = DAY_MS;

export interface CachedPage {
  /**
   * The hash of the reply's text. Request ids are the same in every check, so an unchanged page has the same digest.
   */
  digest: string;
  next: string | null;
  count: number;
}

/** The analysis of a list, kept so that unchanged pages need not be parsed again. */
export interface CachedList {
  /** A hash of the settings that the analysis depended on. */
  key: string;
  pages: CachedPage[];
  hash: string;
  findings: Finding[];
  missing: string[];
  /** The server info in the `_meta` of a 2026-07-28 list. */
  server: CheckResult['server'];
  /** The tools that the last calls named, so that calling them again needs no parsing either. */
  called?: Tool[];
}

/** The analysis of a whole snapshot, with the pages of its lists other than the tools. */
export interface CachedSnapshot {
  /** A hash of the replies that the analysis depended on. */
  key: string;
  hash: string;
  findings: Finding[];
  pages: Partial<Record<OptionalList, CachedPage[]>>;
}

/** The revision to offer in `initialize`, and whether the server also wants it in the `MCP-Protocol-Version` header. */
export interface VersionOffer {
  revision: string;
  withHeader: boolean;
}

/** What worked in the last check, so that the next can skip negotiation. Callers store it without reading it. */
export interface ProbeMemory {
  negotiatedAt: number;
  transport: Transport;
  /** The eras that work, the newer first. */
  eras: Era[];
  /** The era of the next check, where they alternate. */
  turn: Era;
  offer: VersionOffer | null;
  /** What negotiation found, and a check that skips it cannot see. */
  findings: Finding[];
  lists: Partial<Record<Era, CachedList>>;
  /** Absent from what version 0.1.0 stored. */
  snapshots?: Partial<Record<Era, CachedSnapshot>>;
}

export function isFresh(memory: ProbeMemory, now: number): boolean {
  return Math.abs(now - memory.negotiatedAt) < MEMORY_TTL_MS;
}

/** Makes a location check the same protocol era as `leader` does, so that their results can be compared. */
export function withSameEraAs(memory: ProbeMemory | null, leader: ProbeMemory | null | undefined): ProbeMemory | null {
  return memory?.eras.length === 2 && leader?.eras.length === 2 ? { ...memory, turn: leader.turn } : memory;
}
