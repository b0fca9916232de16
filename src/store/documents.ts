import { type RawBuilder, sql } from 'kysely';
import type { Database, Statement } from './database.ts';
import { type Placeholders, prepared, textList } from './queries.ts';
import type { Tables } from './tables.ts';

/** A UTF-16 unit takes at most three bytes, so a part stays inside D1's 2 MB row. */
const PART_LENGTH = 600_000;

// Touching a document that is already there keeps the sweep from deleting it just as it is referred to again. Lists
// with one hash can differ in order, so the text is replaced too: parts of two orders must never be joined.
const putPart = prepared((db, { hash, part, touched_at, body }: Placeholders<Tables['documents']>) =>
  db.query
    .insertInto('documents')
    .values({ hash, part, touched_at, body })
    .onConflict((conflict) => conflict.columns(['hash', 'part']).doUpdateSet({ touched_at, body: sql`excluded.body` })),
);

const dropPartsFrom = prepared((db, { hash, part }: Placeholders<{ hash: string; part: number }>) =>
  db.query.deleteFrom('documents').where('hash', '=', hash).where('part', '>=', part),
);

/** Stores JSON text under its hash. Put these in the batch that refers to it. */
export function putDocument(db: Database, hash: string, text: string, now: number): Statement[] {
  const statements: Statement[] = [];
  for (let start = 0; start < text.length; ) {
    let end = start + PART_LENGTH;
    const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
    if (splitsPair) end--;
    statements.push(putPart(db, { hash, part: statements.length, touched_at: now, body: text.slice(start, end) }));
    start = end;
  }
  return [...statements, dropPartsFrom(db, { hash, part: statements.length })];
}

/** The bytes that the documents with these hashes take together. */
export function sizeOfDocuments(...hashes: RawBuilder<unknown>[]): RawBuilder<number> {
  return sql`(select coalesce(sum(octet_length(body)), 0) from documents where documents.hash in (${sql.join(hashes)}))`;
}

const partsOf = prepared((db, { hash }: Placeholders<{ hash: string }>) =>
  db.query.selectFrom('documents').select('body').where('hash', '=', hash).orderBy('part'),
);

export async function readDocumentText(db: Database, hash: string): Promise<string | null> {
  const parts = await db.all(partsOf(db, { hash }));
  return parts.length ? parts.map((part) => part.body).join('') : null;
}

export async function readDocuments<Value>(db: Database, hashes: readonly string[]): Promise<Map<string, Value>> {
  const parts = await db.all(
    db.query
      .selectFrom('documents')
      .select(['hash', 'body'])
      .where('hash', 'in', textList(db, hashes))
      .orderBy('hash')
      .orderBy('part'),
  );
  const texts = new Map<string, string>();
  for (const { hash, body } of parts) texts.set(hash, (texts.get(hash) ?? '') + body);
  return new Map([...texts].map(([hash, text]) => [hash, JSON.parse(text)]));
}
