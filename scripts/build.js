import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildCli, FOR_NODE } from './cli-build.js';

rmSync('dist', { recursive: true, force: true });
await buildCli(build, 'dist');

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
