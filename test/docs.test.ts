import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from './support/needs.ts';

const manual = readdirSync(join(projectRoot, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const proseOf = (page) => readFileSync(join(projectRoot, page), 'utf8').replace(/^```[\s\S]*?^```/gm, '');

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** A page's links within the repository. */
function linksOf(page) {
  return [...proseOf(page).matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test.each(['README.md', 'CHANGELOG.md', ...manual])('the links of %s lead to a file and a heading', (page) => {
  const isBroken = ({ file, anchor }) =>
    !existsSync(join(projectRoot, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test('the README lists every page of the manual', () => {
  const listed = linksOf('README.md').map(({ file }) => file);
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});

test('the source files that the docs name exist', () => {
  const named = ['README.md', ...manual].flatMap((page) =>
    [...proseOf(page).matchAll(/`((?:src|test|bench|scripts|schemas)\/[\w./-]+)`/g)].map(([, path]) => path),
  );
  expect(named).not.toEqual([]);
  expect(named.filter((path) => !existsSync(join(projectRoot, path)))).toEqual([]);
});
