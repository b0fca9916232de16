import type { Schema } from '../schema.ts';

export const directoryChanges: Schema = () => [
  'alter table listings add column published_at bigint',
  "update listings set words = substr(words, 11) where words like 'io.github.%'",
  "update directory set words = replace(words, 'io.github.', '')",
  // A filtered search reads only the rows that pass.
  'drop index directory_by_name',
  'create index directory_by_name on directory (name, id, status, auth, transport)',
  'alter table watches add column stopped_at bigint',
];
