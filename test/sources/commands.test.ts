import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { DAY } from '../../main/base/time.ts';
import { findCommands } from '../../main/sources/files/commands.ts';
import { pidDomain } from '../../main/system/processes.ts';

it('a silent command that is killed with its wrapper ended when it was last alive', () => {
  const dead = { pid: spawnSync(process.execPath, ['--version']).pid, startToken: 'gone' };
  const times = { startedAt: DAY, aliveAt: 4 * DAY, outputAt: null, leftovers: [], exit: null };
  const record = { ...times, pidDomain: pidDomain(), wrapper: dead, child: dead };
  expect(findCommands([record], 3 * DAY)).toMatchObject([{ exit: { at: 4 * DAY, code: null } }]);
});

it("takes a container's wrapper for dead once it has stopped writing", () => {
  const exitAfter = (minutes) => {
    const aliveAt = Date.now() - minutes * 60_000;
    const record = { pidDomain: 'a container', child: {}, startedAt: DAY, aliveAt, outputAt: null, exit: null };
    return findCommands([record], 0)[0].exit;
  };
  expect([exitAfter(2), exitAfter(15)]).toMatchObject([null, { code: null }]);
});
