import { HOUR_MS, sleep } from '../../base/time.ts';
import { type BatchOptions, type Driver, type DriverStatement, type Outcome, StoreError } from '../../store/driver.ts';

/** The errors that D1's documentation calls transient. A batch that gets one may or may not have been committed. */
const TRANSIENT = /Network connection lost|storage caused object to be reset|reset because its code was updated/;
const ALREADY_COMMITTED = 'UNIQUE constraint failed: committed_batches';
const MAX_RETRIES = 4;
const FIRST_DELAY_MS = 50;

/** Records the batch under an id of its own, so that a second run of it fails before it changes anything. */
function recordBatch(): DriverStatement[] {
  const now = Date.now();
  const insert = 'insert into committed_batches (written_at, id) values (?, ?)';
  return [
    { sql: insert, parameters: [now, crypto.randomUUID()], required: false },
    { sql: 'delete from committed_batches where written_at < ?', parameters: [now - HOUR_MS], required: false },
  ];
}

function throwLost(): never {
  throw new StoreError('A write was committed, but D1 lost its result.');
}

/** For a batch that was committed while its reply was lost. Only a caller that needs the result gets an error. */
const LOST_OUTCOME: Outcome = {
  get rows() {
    return throwLost();
  },
  get changes() {
    return throwLost();
  },
};

/** Retries writes after D1's transient errors, and never applies one twice. D1 retries only reads by itself. */
export class RetryingDriver implements Driver {
  readonly dialect = 'sqlite';

  constructor(private readonly driver: Driver) {}

  read(statement: DriverStatement): Promise<unknown[]> {
    return this.driver.read(statement);
  }

  async batch(statements: DriverStatement[], options: BatchOptions): Promise<Outcome[]> {
    // D1 bills each row that is written, so the batches of every check go without a record.
    const record = options.repeatable ? [] : recordBatch();
    for (let retries = 0; ; retries++) {
      try {
        return (await this.driver.batch([...record, ...statements], options)).slice(record.length);
      } catch (error) {
        if (String(error).includes(ALREADY_COMMITTED)) return statements.map(() => LOST_OUTCOME);
        if (retries === MAX_RETRIES || !TRANSIENT.test(String(error))) throw error;
      }
      await sleep(FIRST_DELAY_MS * 2 ** retries * (1 + Math.random()));
    }
  }

  close(): Promise<void> {
    return this.driver.close();
  }
}
