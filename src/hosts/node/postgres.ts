import pg from 'pg';
import { ConflictError, type Driver, type DriverStatement, type Outcome } from '../../store/driver.ts';

const DEADLOCK = '40P01';
const MAX_TRIES = 4;
const { INT8, NUMERIC } = pg.types.builtins;

async function run(client: pg.Pool | pg.PoolClient, { sql, parameters, required }: DriverStatement): Promise<Outcome> {
  const { rows, rowCount } = await client.query(sql, parameters);
  if (required && !rowCount) throw new ConflictError();
  return { rows, changes: rowCount ?? 0 };
}

export class PostgresDriver implements Driver {
  readonly dialect = 'postgres';
  private readonly pool: pg.Pool;

  constructor(connectionString: string) {
    this.pool = new pg.Pool({
      connectionString,
      application_name: 'mcp-lookout',
      connectionTimeoutMillis: 10_000,
      query_timeout: 60_000,
      // A node that freezes in the middle of a batch must not keep its row locks.
      idle_in_transaction_session_timeout: 10_000,
      keepAlive: true,
      types: {
        getTypeParser: (type: number) => (type === INT8 || type === NUMERIC ? Number : pg.types.getTypeParser(type)),
      },
    });
    // A lost connection also fails the query that uses it, and the pool then opens another.
    this.pool.on('error', () => {});
    this.pool.on('connect', (client) => client.on('error', () => {}));
  }

  async read(statement: DriverStatement): Promise<unknown[]> {
    return (await run(this.pool, statement)).rows;
  }

  async batch(statements: DriverStatement[]): Promise<Outcome[]> {
    for (let tries = 1; ; tries++) {
      try {
        const [first] = statements;
        return first && statements.length === 1 ? [await run(this.pool, first)] : await this.transact(statements);
      } catch (error) {
        if ((error as pg.DatabaseError).code !== DEADLOCK || tries === MAX_TRIES) throw error;
      }
    }
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }

  private async transact(statements: DriverStatement[]): Promise<Outcome[]> {
    const client = await this.pool.connect();
    let broken: Error | undefined;
    try {
      await client.query('begin');
      const outcomes: Outcome[] = [];
      for (const statement of statements) outcomes.push(await run(client, statement));
      await client.query('commit');
      return outcomes;
    } catch (error) {
      await client.query('rollback').catch((failure: Error) => {
        broken = failure;
      });
      throw error;
    } finally {
      client.release(broken);
    }
  }
}
