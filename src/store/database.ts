import {
  DummyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import {
  type BatchOptions,
  ConflictError,
  type Dialect,
  type Driver,
  type DriverStatement,
  type Outcome,
  type SqlValue,
  StoreError,
} from './driver.ts';
import type { Tables } from './tables.ts';

export interface Sql<Row = unknown> {
  readonly sql: string;
  readonly parameters: readonly unknown[];
  readonly required?: boolean;
  /** Never set: it carries the row's type. */
  readonly row?: Row;
}

/** A Kysely builder, or SQL that is already compiled. */
export type Statement<Row = unknown> = Sql<Row> | { compile(): Sql; execute(): Promise<Row[]> };

type Outcomes<List extends readonly Statement[]> = {
  -readonly [Index in keyof List]: Outcome<List[Index] extends Statement<infer Row> ? Row : never>;
};

export function compile<Row>(statement: Statement<Row>): Sql<Row> {
  return ('compile' in statement ? statement.compile() : statement) as Sql<Row>;
}

/** Marks a write that must change a row, or else its whole batch is undone. This is how a lease fences a batch. */
export function required<Row>(statement: Statement<Row>): Sql<Row> {
  const { sql, parameters } = compile(statement);
  return { sql, parameters, required: true };
}

function sqlValue(value: unknown): SqlValue {
  // PostgreSQL refuses NUL, and SQLite cuts the text there.
  if (typeof value === 'string') return value.includes('\0') ? value.replaceAll('\0', '\ufffd') : value;
  if (value === null || Number.isFinite(value)) return value as SqlValue;
  throw new TypeError(`A query parameter must be text, a finite number or null, not ${typeof value}.`);
}

function forDriver(statement: Statement): DriverStatement {
  const { sql, parameters, required = false } = compile(statement);
  return { sql, parameters: parameters.map(sqlValue), required };
}

function throwStoreError(cause: unknown): never {
  throw cause instanceof ConflictError ? cause : new StoreError((cause as Error).message, { cause });
}

function queryBuilder(dialect: Dialect): Kysely<Tables> {
  const postgres = dialect === 'postgres';
  return new Kysely({
    dialect: {
      createDriver: () =>
        Object.assign(new DummyDriver(), {
          acquireConnection: () => Promise.reject(new Error('Pass the query to all(), first() or batch().')),
        }),
      createAdapter: () => (postgres ? new PostgresAdapter() : new SqliteAdapter()),
      createQueryCompiler: () => (postgres ? new PostgresQueryCompiler() : new SqliteQueryCompiler()),
      createIntrospector: (db) => (postgres ? new PostgresIntrospector(db) : new SqliteIntrospector(db)),
    },
  });
}

/** SQLite, PostgreSQL or D1. D1 has no interactive transactions, so the one way to write is an atomic batch. */
export class Database {
  readonly dialect: Dialect;
  /** Builds statements for the methods below. */
  readonly query: Kysely<Tables>;

  constructor(private readonly driver: Driver) {
    this.dialect = driver.dialect;
    this.query = queryBuilder(driver.dialect);
  }

  async all<Row>(select: Statement<Row>): Promise<Row[]> {
    return (await this.driver.read(forDriver(select)).catch(throwStoreError)) as Row[];
  }

  async first<Row>(select: Statement<Row>): Promise<Row | undefined> {
    return (await this.all(select))[0];
  }

  /** Keeps all of the statements or none, and returns the outcome of each. */
  async batch<const List extends readonly Statement[]>(
    list: List,
    options: BatchOptions = {},
  ): Promise<Outcomes<List>> {
    const outcomes = list.length ? await this.driver.batch(list.map(forDriver), options).catch(throwStoreError) : [];
    return outcomes as Outcomes<List>;
  }

  /** As `batch`, but returns null, with nothing written, when a `required` statement changed no row. */
  async attempt<const List extends readonly Statement[]>(
    list: List,
    options?: BatchOptions,
  ): Promise<Outcomes<List> | null> {
    try {
      return await this.batch(list, options);
    } catch (error) {
      if (error instanceof ConflictError) return null;
      throw error;
    }
  }

  /** A batch of one. */
  async write<Row>(statement: Statement<Row>, options?: BatchOptions): Promise<Outcome<Row>> {
    return (await this.batch([statement], options))[0] as Outcome<Row>;
  }

  close(): Promise<void> {
    return this.driver.close();
  }
}
