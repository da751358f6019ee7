import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { decide } from '../../main/core/decide.ts';
import { play } from '../simulation/play.ts';
import { scriptOf } from '../simulation/script.ts';
import { Home, ROOT } from '../support/home.ts';
import { answerEffects } from '../support/remedy-effects.ts';
import { workedUntil } from '../support/timeline.ts';

const CORE = path.join(ROOT, 'main/core').replaceAll('\\', '/');

function deepFreeze(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const part of value instanceof Map ? value.values() : Object.values(Object.freeze(value))) deepFreeze(part);
  return value;
}

/** What `decide` was given in each pass of some simulated nights, and of one in which the owner answers as a page falls due. */
async function recordedPasses() {
  const passes = [];
  const record = (night) => {
    const pass = night.pass.bind(night);
    night.pass = async () => {
      const saved = structuredClone(night.look?.decision.state);
      const inputs = [...night.engine.results, ...night.engine.userCommands];
      await pass();
      const { facts, policy, now } = night.look?.decision ?? {};
      if (saved) passes.push(JSON.stringify([saved, { ...facts, inputs }, policy, now]));
      return night;
    };
  };
  for (const seed of [1, 2, 3, 4]) await play(scriptOf(seed), record);
  const night = await workedUntil('01:50', { budgetUsd: 5, nudge: { enabled: true } });
  answerEffects(night, {});
  record(night);
  const requestId = night.ask('shop');
  await night.until('01:54:50');
  night.jumpTo('01:55');
  const by = { by: 'the popup', sender: 'owner' };
  await night.submit({ type: 'answer', id: 'a', sessionId: 'shop', requestId, choice: 'deny', text: '', ...by });
  expect(night.pages()).toEqual([]);
  return passes;
}

/** `decide` with each statement of its body swapped with the next, by a name for the swap. */
function swaps() {
  const source = fs.readFileSync(`${CORE}/decide.ts`, 'utf8').replaceAll("from './", `from '${CORE}/`);
  const [, head, body] = /^(.*export function decide\(.*?\{\n)(.*)\}\n$/s.exec(source);
  const statements = body.split(/^(?= {2}(?:const|return) )/m);
  // Whatever a statement makes is frozen at once, so that no later one can change it.
  const frozen = (statement) => statement.replace(/^( {2}const .+? = )(.*);\s*$/s, '$1freeze($2);\n');
  const withBody = (lines) =>
    `declare const freeze: <Value>(value: Value) => Value;\n${head}${lines.map(frozen).join('')}}\n`;
  const swapped = statements
    .slice(1)
    .map((second, index) => [`swap-${index}`, withBody(statements.toSpliced(index, 2, second, statements[index]))]);
  return Object.fromEntries([['unchanged', withBody(statements)], ...swapped]);
}

it('each swap of two neighbouring lines of decide fails to compile, or changes no decision', {
  timeout: 300_000,
}, async () => {
  const home = new Home();
  const variants = swaps();
  for (const [name, text] of Object.entries(variants)) home.write(`${name}.ts`, text);
  const options = { compilerOptions: { typeRoots: [path.join(ROOT, 'node_modules/@types')] }, include: ['*.ts'] };
  home.write('package.json', { type: 'module' });
  home.write('tsconfig.json', { extends: path.join(ROOT, 'tsconfig.json'), ...options });
  const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [tsc, '--pretty', 'false'], { cwd: home.root, encoding: 'utf8' });
  const compiled = Object.keys(variants).filter((name) => !stdout.includes(`${name}.ts(`));
  expect(compiled[0], stdout).toBe('unchanged');
  expect(compiled.length).toBeLessThan(Object.keys(variants).length / 2);

  const passes = await recordedPasses();
  const decisionsOf = (rules) => passes.map((pass) => JSON.stringify(rules(...deepFreeze(JSON.parse(pass)))));
  const expected = decisionsOf(decide);
  globalThis.freeze = deepFreeze;
  for (const name of compiled)
    expect(decisionsOf((await import(home.path(`${name}.ts`))).decide), name).toEqual(expected);
});
