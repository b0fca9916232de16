/** The few pieces of DDL that SQLite and PostgreSQL spell differently. */
export interface DialectSyntax {
  /** The type of a primary key that counts up and never reuses a number. */
  serialKey: string;
  /** Follows `create table (…)` to store narrow rows in the order of their primary key. */
  clustered: string;
}

/**
 * DDL, one statement a string. Use `text` (JSON too), `bigint` (times are epoch milliseconds), `integer` (booleans are
 * 0 and 1) and `double precision`.
 */
export type Schema = (syntax: DialectSyntax) => string[];
