import { copyFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const FOR_NODE = { bundle: true, format: 'esm', platform: 'node', target: 'node20.19', logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });

await build({
  ...FOR_NODE,
  entryPoints: { cli: 'src/cli/main.ts', library: 'src/hosts/node/library.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  // Each command loads only its own chunks and their libraries, which keeps `check` quick to start.
  splitting: true,
  loader: { '.css': 'text', '.browser.js': 'text' },
  // Libraries are installed as dependencies, so that `npm audit` sees them and users can override their versions.
  packages: 'external',
});

copyFileSync('src/cli/launch.cjs', 'dist/mcp-lookout.cjs');

// The Actor is not part of the package. Its image installs only the Apify SDK, so the other libraries are bundled, at
// the versions in package-lock.json. Those written as CommonJS need a `require`.
await build({
  ...FOR_NODE,
  entryPoints: ['src/hosts/actor/main.ts'],
  outdir: '.actor/dist',
  external: ['apify'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
