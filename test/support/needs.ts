import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

/** Third-party data that is kept beside the checkout, never in it. */
export const corpusDir = join(projectRoot, '../shared/corpus');

/** The first of `names` on PATH or in `extraDirs`. */
export function findProgram(names, extraDirs = []) {
  const dirs = [...(process.env.PATH ?? '').split(delimiter), ...extraDirs];
  return dirs.flatMap((dir) => [names].flat().map((name) => join(dir, name))).find((path) => existsSync(path));
}

/** Skips the running test with a visible reason when `found` is falsy. Fails it instead under `.ci/run`. */
export function need(context, found, what) {
  if (found) return found;
  if (process.env.LOOKOUT_TEST_NO_SKIP === '1') throw new Error(`No test may skip, and this one needs ${what}`);
  return context.skip(`needs ${what}`);
}

export const needCorpus = (context) => need(context, existsSync(corpusDir) && corpusDir, 'the corpus in ../shared');
