import * as z from 'zod';
import { invalidFields, type ServiceError } from './errors.ts';

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export const pageQuerySchema = z.object({
  cursor: z.string().max(1024).optional().describe('The `nextCursor` of the page before'),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export type PageQuery = z.output<typeof pageQuerySchema>;

export function pageSchema<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export function invalidCursor(): ServiceError {
  return invalidFields({ cursor: 'is not a cursor of this list' });
}

/** For a position that holds free text, such as a name. A cursor must be safe in a URL, and have no spaces. */
export function encodeCursor(position: readonly (string | number)[]): string {
  return z.util.uint8ArrayToBase64url(new TextEncoder().encode(JSON.stringify(position)));
}

export function decodeCursor<Position>(cursor: string, schema: z.ZodType<Position>): Position {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(z.util.base64urlToUint8Array(cursor))));
  } catch {
    throw invalidCursor();
  }
}

/** Makes a page of rows that were read with `limit + 1`, so that the extra one shows whether more follow. */
export function toPage<Item>(rows: Item[], limit: number, cursorOf: (last: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  return { items, nextCursor: rows.length > limit ? cursorOf(items.at(-1) as Item) : null };
}
