import { closeSync, existsSync, openSync } from 'node:fs';
import Libsql from 'libsql';
import {
  type BatchOptions,
  ConflictError,
  type Driver,
  type DriverStatement,
  type Outcome,
} from '../../../store/driver.ts';

const MAX_CACHED_STATEMENTS = 500;
const LOCK_TIMEOUT_MS = 5_000;
const LOCK_RETRY_MS = 20;
/** A commit costs more than the writes of a check, so those wait this long for others to share it. */
const DEFER_MS = 50;

interface QueuedBatch {
  statements: DriverStatement[];
  routine: boolean;
  deadline: number;
  resolve(outcomes: Outcome[]): void;
  reject(error: unknown): void;
}

/** SQLite in WAL mode. Batches that arrive together share one transaction, each under a savepoint of its own. */
export class SqliteDriver implements Driver {
  readonly dialect = 'sqlite';
  private readonly connection: Libsql.Database;
  private readonly cache = new Map<string, { statement: Libsql.Statement; reader: boolean }>();
  private queue: QueuedBatch[] = [];
  private immediate: NodeJS.Immediate | undefined;
  private timer: NodeJS.Timeout | undefined;
  private synchronous = '';

  constructor(path: string) {
    // SQLite would make the file readable by everyone. Its -wal and -shm files take this one's mode.
    if (path !== ':memory:' && !existsSync(path)) closeSync(openSync(path, 'a', 0o600));
    this.connection = new Libsql(path);
    this.connection.exec(`
      pragma busy_timeout = ${LOCK_TIMEOUT_MS};
      pragma journal_mode = wal;
      pragma journal_size_limit = ${64 * 2 ** 20};
      pragma busy_timeout = 5;
    `);
  }

  async read(statement: DriverStatement): Promise<unknown[]> {
    return this.run(statement).rows;
  }

  batch(statements: DriverStatement[], { routine = false, deferrable }: BatchOptions): Promise<Outcome[]> {
    return new Promise((resolve, reject) => {
      this.queue.push({ statements, routine, deadline: performance.now() + LOCK_TIMEOUT_MS, resolve, reject });
      if (deferrable) this.timer ??= setTimeout(() => this.flush(), DEFER_MS);
      else this.immediate ??= setImmediate(() => this.flush());
    });
  }

  async close(): Promise<void> {
    if (!this.connection.open) return;
    this.flush();
    // libsql keeps the file open until its statements are collected, so closing alone would leave the log behind.
    this.connection.exec('pragma wal_checkpoint(truncate)');
    this.cache.clear();
    this.connection.close();
  }

  private run({ sql, parameters, required }: DriverStatement): Outcome {
    let cached = this.cache.get(sql);
    if (!cached) {
      this.assertOpen();
      const statement = this.connection.prepare(sql);
      cached = { statement, reader: statement.reader };
      if (this.cache.size >= MAX_CACHED_STATEMENTS) this.cache.clear();
      this.cache.set(sql, cached);
    }
    const rows = cached.reader ? cached.statement.all(parameters) : [];
    const changes = cached.reader ? rows.length : cached.statement.run(parameters).changes;
    if (required && changes === 0) throw new ConflictError();
    return { rows, changes };
  }

  private assertOpen(): void {
    if (!this.connection.open) throw new Error('The database is closed.');
  }

  private flush(): void {
    clearImmediate(this.immediate);
    clearTimeout(this.timer);
    this.immediate = this.timer = undefined;
    const group = this.queue;
    if (group.length === 0) return;
    this.queue = [];
    try {
      for (const settle of this.commit(group)) settle();
    } catch (error) {
      if (this.connection.open && this.connection.inTransaction) this.connection.exec('rollback');
      // Waiting inside SQLite would stall the event loop, and with it every probe in flight.
      const locked = (error as { code?: string }).code?.startsWith('SQLITE_BUSY');
      for (const batch of group) {
        if (locked && performance.now() < batch.deadline) this.queue.push(batch);
        else batch.reject(error);
      }
      if (this.queue.length) this.timer = setTimeout(() => this.flush(), LOCK_RETRY_MS);
    }
  }

  /** Commits the group, and returns for each batch a function that settles its promise. */
  private commit(group: QueuedBatch[]): (() => void)[] {
    this.assertOpen();
    const { connection } = this;
    const synchronous = group.every((batch) => batch.routine) ? 'normal' : 'full';
    if (synchronous !== this.synchronous) connection.exec(`pragma synchronous = ${synchronous}`);
    this.synchronous = synchronous;
    connection.exec('begin immediate');
    const replies = group.map(({ statements, resolve, reject }) => {
      // One statement is atomic by itself.
      const savepoint = statements.length > 1;
      if (savepoint) connection.exec('savepoint batch');
      try {
        const outcomes = statements.map((statement) => this.run(statement));
        if (savepoint) connection.exec('release batch');
        return () => resolve(outcomes);
      } catch (error) {
        // A full disk or an I/O error ends the whole transaction.
        if (!connection.inTransaction) throw error;
        if (savepoint) connection.exec('rollback to batch; release batch');
        return () => reject(error);
      }
    });
    connection.exec('commit');
    return replies;
  }
}
