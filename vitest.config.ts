import { defineConfig } from 'vitest/config';

// Time limits only catch a hang. Speed is measured by `npm run bench`.
const shared = { globalSetup: ['test/support/build.ts'], testTimeout: 60_000, hookTimeout: 60_000 };
const apart = (name: string, testTimeout: number) => ({
  test: { ...shared, name, include: [`test/${name}/**/*.test.ts`], testTimeout, fileParallelism: false },
});

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{core,simulation,e2e,live,outside,stress}/**'],
        },
      },
      // These mock nothing, so one process can run them all and keep its compiled code.
      { test: { ...shared, name: 'rules', include: ['test/{core,simulation}/**/*.test.ts'], isolate: false } },
      apart('outside', 60_000),
      apart('stress', 900_000),
      apart('e2e', 180_000),
      apart('live', 240_000),
    ],
  },
});
