export type Dialect = 'sqlite' | 'postgres';
export type SqlValue = string | number | null;

export interface DriverStatement {
  sql: string;
  parameters: SqlValue[];
  /** If it changes no row, the whole batch is undone with a `ConflictError`. */
  required: boolean;
}

export interface Outcome<Row = unknown> {
  rows: Row[];
  /** The rows that a write changed. */
  changes: number;
}

export interface BatchOptions {
  /** Bookkeeping that the next check writes again. It survives a crash, but a power cut may undo it, whole. */
  routine?: boolean;
  /** Running it twice does no harm, so a driver may retry it without knowing whether it was committed. */
  repeatable?: boolean;
  /** Nobody is waiting for it, so a driver may hold it briefly and commit it together with others. */
  deferrable?: boolean;
}

/** What a host supplies for one kind of database. */
export interface Driver {
  readonly dialect: Dialect;
  read(statement: DriverStatement): Promise<unknown[]>;
  /** Runs the statements in order, and keeps all of them or none. */
  batch(statements: DriverStatement[], options: BatchOptions): Promise<Outcome[]>;
  close(): Promise<void>;
}

/** A required statement changed no row: a lease was lost, or someone else wrote first. */
export class ConflictError extends Error {
  constructor() {
    super('A required statement changed no row.');
  }
}

/** The database failed or cannot be reached. */
export class StoreError extends Error {}
