import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Generous, so that a busy machine fails nothing: speed is measured by `npm run bench`.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Many tests wait on timers and child processes, so even two cores have room for two.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    env: { WRANGLER_SEND_METRICS: 'false', CLOUDFLARE_CF_FETCH_ENABLED: 'false' },
  },
});
