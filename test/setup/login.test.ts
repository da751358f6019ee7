import { expect, it } from 'vitest';
import { setStartAtLogin, startsAtLogin } from '../../main/setup/login.ts';
import { thisMachine } from '../../main/setup/machine.ts';
import { darwin } from '../../main/system/platform/darwin.ts';
import { linux } from '../../main/system/platform/linux.ts';
import { win32 } from '../../main/system/platform/win32.ts';
import { Home } from '../support/home.ts';

it.each(['linux', 'darwin', 'win32'])('start at login can be switched on and off on %s', async (platform) => {
  let isInRegistry = false;
  async function run([, verb]) {
    if (verb !== 'query') isInRegistry = verb === 'add';
    return { ended: 'exit', code: verb === 'query' && !isInRegistry ? 1 : 0, stdout: '', stderr: '' };
  }
  const machine = { ...thisMachine(new Home().places), platform: { linux, darwin, win32 }[platform], run };
  for (const on of [true, false]) {
    await setStartAtLogin(machine, on);
    expect(await startsAtLogin(machine)).toBe(on);
  }
});
