// Writes the files that follow from the source. With --check, only says which of them are out of date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { actorDatasetSchema, actorInputSchema, actorOutputSchema } from '../src/hosts/actor/schemas.ts';
import { configJsonSchema } from '../src/hosts/node/config/json-schema.ts';
import { d1MigrationFiles } from '../src/store/migrations.ts';
import { clientsPage } from './docs/clients.ts';
import { findingsPage } from './docs/findings.ts';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

const FILES: Record<string, () => string | Promise<string>> = {
  'docs/clients.md': clientsPage,
  'docs/findings.md': findingsPage,
  '.actor/input.schema.json': () => json(actorInputSchema()),
  '.actor/output.schema.json': () => json(actorOutputSchema()),
  '.actor/dataset.schema.json': () => json(actorDatasetSchema()),
  'schemas/mcp-lookout.schema.json': () => json(configJsonSchema()),
};
for (const [name, sql] of Object.entries(d1MigrationFiles())) FILES[`migrations/${name}`] = () => sql;

for (const [path, render] of Object.entries(FILES)) {
  const text = await render();
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date: run npm run generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
