import { defineConfig } from 'vitest/config';
import all from './vitest.config.ts';

// The quick tests: they need no build, no running service, no other program and no corpus.
export default defineConfig({
  ...all,
  test: {
    ...all.test,
    include: [
      'test/{drift,health,net}/*.test.ts',
      'test/config/{json-schema,load}.test.ts',
      'test/crawl/registry.test.ts',
      'test/probe/{credentials,endpoint,library}.test.ts',
      'test/service/secrets.test.ts',
      'test/web/parts.test.ts',
    ],
    exclude: ['test/drift/{corpus,properties,solver}.test.ts', 'test/net/host-semaphore.test.ts'],
  },
});
