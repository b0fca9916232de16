// How the CLI and the library are built, for the package and for the Action.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';

export const FOR_NODE = { bundle: true, format: 'esm', platform: 'node', target: 'node20.19', logLevel: 'warning' };

/** Run it from the project's root. `build` is esbuild's, which the Action installs in a folder of its own. */
export async function buildCli(build, outdir) {
  await build({
    ...FOR_NODE,
    entryPoints: { cli: 'src/cli/main.ts', library: 'src/hosts/node/library.ts' },
    outdir,
    chunkNames: 'chunks/[name]-[hash]',
    // Each command loads only its own chunks and their libraries, which keeps `check` quick to start.
    splitting: true,
    loader: { '.css': 'text', '.browser.js': 'text' },
    // Libraries are installed as dependencies, so that `npm audit` sees them and users can override their versions.
    packages: 'external',
  });
  copyFileSync('src/cli/launch.cjs', join(outdir, 'mcp-lookout.cjs'));
}
