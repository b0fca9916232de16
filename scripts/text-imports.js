import { readFile } from 'node:fs/promises';

/** The files that the source imports as text: see src/web/assets/text-imports.d.ts. */
export const TEXT_FILE = /\/src\/web\/assets\/.*\.(css|browser\.js)$/;

/** Node's module hook. */
export async function load(url, context, nextLoad) {
  if (!TEXT_FILE.test(url)) return nextLoad(url, context);
  const text = await readFile(new URL(url), 'utf8');
  return { format: 'module', source: `export default ${JSON.stringify(text)};`, shortCircuit: true };
}
