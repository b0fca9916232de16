import { ConflictError, type Driver, type DriverStatement, type Outcome, type SqlValue } from '../../store/driver.ts';

interface D1Result {
  results: unknown[];
  meta: { changes: number };
}

interface D1Statement {
  bind(...values: SqlValue[]): D1Statement;
  all(): Promise<D1Result>;
}

/** The part of Cloudflare's `D1Database` that we use. */
export interface D1Binding {
  prepare(sql: string): D1Statement;
  batch(statements: D1Statement[]): Promise<D1Result[]>;
}

// Only an error undoes a D1 batch, so this raises one when the statement before it changed nothing.
const FENCE = 'insert into fence (held) select 0 where changes() = 0';

export class D1Driver implements Driver {
  readonly dialect = 'sqlite';

  constructor(
    private readonly binding: D1Binding,
    /** Called for each query that counts against D1's limit. A batch is one. */
    private readonly onQuery?: () => void,
  ) {}

  async read(statement: DriverStatement): Promise<unknown[]> {
    this.onQuery?.();
    return (await this.bind(statement).all()).results;
  }

  async batch(statements: DriverStatement[]): Promise<Outcome[]> {
    const sent: D1Statement[] = [];
    const indexes = statements.map((statement) => {
      const index = sent.push(this.bind(statement)) - 1;
      if (statement.required) sent.push(this.binding.prepare(FENCE));
      return index;
    });
    this.onQuery?.();
    const results = await this.binding.batch(sent).catch((error: Error) => {
      throw error.message.includes('fence_held') ? new ConflictError() : error;
    });
    return indexes.map((index) => {
      const { results: rows, meta } = results[index] as D1Result;
      return { rows, changes: rows.length || meta.changes };
    });
  }

  async close(): Promise<void> {}

  private bind({ sql, parameters }: DriverStatement): D1Statement {
    return this.binding.prepare(sql).bind(...parameters);
  }
}
