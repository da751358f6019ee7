import { execFile } from 'node:child_process';
import path from 'node:path';
import { expect, it } from 'vitest';
import { CLI } from '../support/home.ts';
import { SHARED } from '../support/shared.ts';

// Each file plays its nights in scratch homes of its own, and ends with a line such as "36 of 36".
it.each(['runs', 'paging', 'nudging'])('every case of %s holds', { timeout: 600_000 }, async (name) => {
  const env = { ...process.env, PRODUCT: CLI };
  const output = await new Promise((resolve) =>
    execFile(process.execPath, [path.join(SHARED, `cases/${name}.mjs`)], { env }, (_, out) => resolve(out)),
  );
  expect(output.trim()).toMatch(/^([1-9]\d*) of \1$/);
});
