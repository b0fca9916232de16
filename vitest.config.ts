import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { TEXT_FILE } from './scripts/text-imports.js';

export default defineConfig({
  plugins: [
    {
      name: 'text-imports',
      enforce: 'pre',
      async resolveId(source, importer) {
        if (!importer?.includes('/src/web/assets/')) return null;
        const resolved = await this.resolve(source, importer);
        return resolved && TEXT_FILE.test(resolved.id) ? `${resolved.id}?raw` : resolved;
      },
    },
  ],
  test: {
    include: ['test/**/*.test.ts'],
    // Generous, so that a busy machine fails nothing: speed is measured by `npm run bench`.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Many tests wait on timers and child processes, so even two cores have room for two.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // Vitest would otherwise replace every stylesheet with an empty string.
    css: true,
    env: { WRANGLER_SEND_METRICS: 'false', CLOUDFLARE_CF_FETCH_ENABLED: 'false' },
  },
});
