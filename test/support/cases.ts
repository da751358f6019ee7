import { execFile } from 'node:child_process';
import path from 'node:path';
import { expect } from 'vitest';
import { CLI } from './home.ts';
import { SHARED } from './shared.ts';

/** Each file plays its nights in scratch homes of its own, and ends with a line such as "36 of 36". */
export async function expectCasesToHold(name, only = '') {
  const env = { ...process.env, PRODUCT: CLI, ONLY: only };
  const output = await new Promise((resolve) =>
    execFile(process.execPath, [path.join(SHARED, `cases/${name}.mjs`)], { env }, (_, out) => resolve(out)),
  );
  expect(output.trim()).toMatch(/^([1-9]\d*) of \1$/);
}
