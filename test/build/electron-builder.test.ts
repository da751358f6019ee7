import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/home.ts';

// Signing needs a Mac. The Linux packages are built in test/e2e/package.test.ts.
it('asks for the macOS app to be signed ad hoc, in a way that lets it start', () => {
  const { mac } = parse(fs.readFileSync(path.join(ROOT, 'build/electron-builder.yml'), 'utf8'));
  expect(mac).toMatchObject({ identity: '-', hardenedRuntime: false });
});
