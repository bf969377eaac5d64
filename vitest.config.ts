import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['scripts/kernels.ts', 'test/support/cache.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
