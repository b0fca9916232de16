import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licenceNotices } from './notices.js';

// Importing a built-in as an ES module loads all its lazy exports. On newer Nodes, those of these cost more than a check.
const lazyBuiltIns = {
  name: 'lazy-built-ins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(http|fs|util)$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'built-in' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

const FOR_NODE = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [lazyBuiltIns],
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });

const { metafile } = await build({
  ...FOR_NODE,
  metafile: true,
  entryPoints: { cli: 'src/cli/main.ts', library: 'src/hosts/node/library.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  // Each command loads only its own chunks, which keeps `check` quick to start.
  splitting: true,
  external: ['libsql', 'pg-native'],
});

copyFileSync('src/cli/launch.cjs', 'dist/mcp-lookout.cjs');
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(metafile));

// Outside dist/, since the package does not carry the Actor.
await build({ ...FOR_NODE, entryPoints: ['src/hosts/actor/main.ts'], outdir: '.actor/dist', external: ['apify'] });
