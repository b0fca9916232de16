import pg from 'pg';
import { ConflictError, type Driver, type DriverStatement, type Outcome } from '../../../store/driver.ts';

const DEADLOCK = '40P01';
const NEGATIVE_LIMIT = '2201W';
const MAX_TRIES = 4;
/** How long a node that has stopped sending or reading may keep its row locks. */
const STALLED_CLIENT_TIMEOUT_MS = 10_000;
const { INT8, NUMERIC } = pg.types.builtins;

const RETURNS_ROWS = /\breturning\b/i;

/**
 * Makes a write fail unless it changes a row, so that PostgreSQL rolls the batch back without a round trip. With no
 * changed row the LIMIT is -1, which is an error.
 */
function requireChangedRow(sql: string): string {
  const write = RETURNS_ROWS.test(sql) ? sql : `${sql} returning 1`;
  return `with changed as (${write}) select * from changed limit (select coalesce(nullif(count(*), 0), -1) from changed)`;
}

async function run(client: pg.Pool | pg.PoolClient, { sql, parameters, required }: DriverStatement): Promise<Outcome> {
  try {
    const { rows, rowCount } = await client.query(required ? requireChangedRow(sql) : sql, parameters);
    return { rows: required && !RETURNS_ROWS.test(sql) ? [] : rows, changes: rowCount ?? 0 };
  } catch (error) {
    throw required && (error as pg.DatabaseError).code === NEGATIVE_LIMIT ? new ConflictError() : error;
  }
}

/** pg leaves the socket open when it gives up on authenticating, and the process could then not end. */
class ClosingClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.connection.on('error', () => this.connection.stream.destroy());
  }
}

export class PostgresDriver implements Driver {
  readonly dialect = 'postgres';
  private readonly pool: pg.Pool;

  constructor(connectionString: string) {
    this.pool = new pg.Pool({
      Client: ClosingClient,
      connectionString,
      application_name: 'mcp-lookout',
      connectionTimeoutMillis: 10_000,
      query_timeout: 60_000,
      pipeline: true,
      idle_in_transaction_session_timeout: STALLED_CLIENT_TIMEOUT_MS,
      keepAlive: true,
      types: {
        getTypeParser: (type: number) => (type === INT8 || type === NUMERIC ? Number : pg.types.getTypeParser(type)),
      },
    });
    // A lost connection also fails the query that uses it, and the pool then opens another.
    this.pool.on('error', () => {});
    this.pool.on('connect', (client) => {
      client.on('error', () => {});
      // A session that is blocked sending rows is not idle, so it needs this timeout as well.
      client.query(`set tcp_user_timeout = ${STALLED_CLIENT_TIMEOUT_MS}`).catch(() => {});
    });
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

  /** Sends the whole batch in one write, so that its locks are released even if this process stalls afterwards. */
  private async transact(statements: DriverStatement[]): Promise<Outcome[]> {
    const client = await this.pool.connect();
    const { stream } = (client as unknown as pg.Client).connection;
    stream.cork();
    const begin = client.query('begin');
    const outcomes = statements.map((statement) => run(client, statement));
    // After a failure, this is a rollback.
    const commit = client.query('commit');
    stream.uncork();
    const steps = await Promise.allSettled([begin, ...outcomes, commit]);
    client.release(steps.at(-1)?.status === 'rejected');
    const failure = steps.find((step) => step.status === 'rejected');
    if (failure) throw failure.reason;
    return Promise.all(outcomes);
  }
}
