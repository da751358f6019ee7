import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { Home, ROOT } from '../support/home.ts';

const CORE = path.join(ROOT, 'main/core').replaceAll('\\', '/');

/** Type-checks some variants of decide.ts, and names those that pass. */
function accepted(variants) {
  const home = new Home();
  for (const [name, text] of Object.entries(variants))
    home.write(`${name}.ts`, text.replaceAll("from './", `from '${CORE}/`));
  home.write('tsconfig.json', {
    extends: path.join(ROOT, 'tsconfig.json'),
    compilerOptions: { types: [] },
    include: ['*.ts'],
  });
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [tsc, '--pretty', 'false'], { cwd: home.root, encoding: 'utf8' });
  return Object.keys(variants).filter((name) => !stdout.includes(`${name}.ts(`));
}

it.skipIf(process.platform === 'win32')('swapping two phases of decide is a type error', () => {
  const source = fs.readFileSync(`${CORE}/decide.ts`, 'utf8');
  const phases = [...source.matchAll(/ = (\w+)\((?:saved|draft), /g)].map(([, name]) => name);
  const variants = { unchanged: source };
  for (const [index, second] of phases.slice(1).entries()) {
    const first = phases[index];
    const swapped = (call) => (call === `= ${first}(` ? `= ${second}(` : `= ${first}(`);
    variants[`${second}-before-${first}`] = source.replace(new RegExp(`= (${first}|${second})\\(`, 'g'), swapped);
  }
  expect(phases.length).toBeGreaterThan(5);
  expect(accepted(variants)).toEqual(['unchanged']);
});
