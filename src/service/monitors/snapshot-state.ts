import { PARTS, type Part, partOf } from '../../drift/parts.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import type { Cause } from '../../health/verdict.ts';
import type { Service } from '../context.ts';
import type { SnapshotHead } from '../history/record-snapshot.ts';
import { hashTools, readSnapshot } from '../history/snapshots.ts';
import type { ChangingFields } from './changing-fields.ts';

// These types are stored as JSON, so their keys cannot be renamed.

/** A snapshot that differs from the baseline within scope. */
export interface Drifted {
  /** The hash of the whole snapshot. */
  toolsHash: string;
  /** The hash of its tools alone. Absent from what version 0.1.0 stored, where the two were the same. */
  listHash?: string;
  /** Names the document that says how it differs. */
  driftHash: string;
  cause: Cause;
  /** The `drift_ignore` entries for the part of the drift that changes at every check. */
  changing?: string[];
  /** The latest snapshot, if it differs from this one only in those fields. */
  sameAs?: string;
  /** Prefixes of both hashes of earlier snapshots with this cause. The owner may have looked at one, and may accept it. */
  earlier?: string[];
}

/** What is known of the baseline without reading it. */
interface BaselineSummary {
  toolsHash: string;
  /** The parts that it does not know yet. */
  lacks?: Part[];
}

/** What a monitor knows of its snapshots, so that only one that is new to it has to be read and compared. */
export interface SnapshotState {
  latest: SnapshotHead | null;
  baselineHash: string | null;
  /** Absent for a baseline of version 0.1.0, which holds only tools. */
  baseline?: BaselineSummary;
  /** The last snapshot whose changes from the baseline were all outside the monitor's scope. */
  harmlessHash: string | null;
  drifted: Drifted | null;
  changing?: ChangingFields;
}

export const hashPrefix = (hash: string): string => hash.slice(0, 16);

export function missingPin(): never {
  throw new Error('A pinned snapshot is missing from the database.');
}

/** For a snapshot that the monitor has pinned, and that therefore cannot have been pruned. */
export async function readPinned(service: Service, hash: string): Promise<Snapshot> {
  return (await readSnapshot(service, hash)) ?? missingPin();
}

export async function summarizeBaseline(
  service: Service,
  snapshot: Snapshot,
  toolsHash?: string,
): Promise<BaselineSummary> {
  const lacks = PARTS.filter((part) => partOf(snapshot, part) === undefined);
  return { toolsHash: toolsHash ?? (await hashTools(service, snapshot)), ...(lacks.length > 0 && { lacks }) };
}

export function partsUnknownToBaseline({ baseline }: SnapshotState): readonly Part[] {
  return baseline ? (baseline.lacks ?? []) : PARTS.filter((part) => part !== 'tools');
}

/** Whether the snapshot with this hash has that drift. */
export function hasDrift(drifted: Drifted | null, hash: string | undefined): drifted is Drifted {
  return drifted !== null && hash !== undefined && (hash === drifted.toolsHash || hash === drifted.sameAs);
}
