import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { onOwnDisk } from '../support/disk.ts';
import { ago, CLI, Home, pause, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { serve } from '../support/services.ts';

// What goes on around a real watchdog. Linux only, and the disk and zone tests need root.

function night(settings) {
  const home = new Home().configure(settings).arm();
  home.append('shop', [record.step(ago(10))]);
  return { home, shocks: home.program('pavlok'), fail: (id = 'shop') => home.append(id, [record.apiError(ago(9))]) };
}

describe.each([
  ['block', 'fs.appendFileSync("filler", Buffer.alloc(4096))'],
  ['inode', 'fs.writeFileSync("filler" + count++, "")'],
])('while something takes every free %s,', (_, grab) => {
  async function onFullDisk(settings) {
    const { home, ...rest } = night(settings);
    const { disk } = onOwnDisk(home);
    home.env.TMPDIR = disk;
    await home.cli('check');
    const script = `let count = 0; setInterval(() => { try { for (;;) ${grab}; } catch {} }, 1)`;
    const filler = home.spawn(process.execPath, ['-e', script], { cwd: disk });
    await until(() => fs.statfsSync(disk).bavail === 0 || fs.statfsSync(disk).ffree === 0);
    return { home, filler, disk, ...rest };
  }

  it('checks keep the shock budget for 60 sessions, also once there is room again', async () => {
    const { home, shocks, fail, filler, disk } = await onFullDisk({ repageMinutes: 0.0001, maxPagesPerIncident: 50 });
    for (let index = 0; index < 60; index++) fail(`app${index}`);
    for (let round = 0; round < 3; round++) await Promise.all([home.cli('check'), home.cli('check')]);
    expect([shocks().length, (await home.json('check')).outcome]).toEqual([3, 'budget-exhausted']);

    filler.kill();
    await filler.ended;
    execFileSync('mount', ['-o', 'remount,size=2m,nr_inodes=400', disk]);
    expect((await home.json('check')).outcome).toBe('budget-exhausted');
    expect(JSON.parse(home.read(`${disk}/home/state.json`)).shocks).toHaveLength(3);
  });

  it.each(['check', 'watch'])('%s heeds more orders than there are blanks', async (engine) => {
    const { home, fail } = await onFullDisk();
    const shocks = home.blockingPavlok();
    fail();
    home.start([engine]);
    await until(() => shocks().length > 0);
    expect(await home.json('check')).toMatchObject({ outcome: 'engine-running' });
    expect((await home.cli('ack')).out).toContain('Acknowledged');
    await until(() => !fs.existsSync(`/proc/${shocks()[0].pid}`));
    expect(await home.json('status')).toMatchObject({ faults: [{ acknowledged: true }] });
    for (let round = 0; round < 5; round++) expect((await home.cli('snooze', '30')).out).toContain('Snoozed');
    expect([(await home.cli('disarm')).out, shocks().length]).toEqual(['Disarmed.\n', 1]);
  });
});

it('a watch pages while its terminal is paused, and tells of it afterwards', async () => {
  const { home, shocks, fail } = night();
  const terminal = home.spawn(which.sync('script'), ['-qfc', `exec '${process.execPath}' '${CLI}' watch`, '/dev/null']);
  await until(() => terminal.out.includes('Paging starts'));
  terminal.stdin.write('\x13');
  await pause(500);
  fail();
  await until(() => shocks().length > 0);
  expect(terminal.out).not.toContain('API');
  terminal.stdin.write('\x11');
  await until(() => terminal.out.includes('API'));
  terminal.stdin.write('\x03');
  await terminal.ended;
});

it("a watch follows the system's time zone", async () => {
  const { home, shocks, fail } = night({ windowStartHour: 0, windowEndHour: 8 });
  const setClockTo = (hour) => {
    const east = ((hour - new Date().getUTCHours() + 36) % 24) - 12;
    fs.rmSync(home.path('etc/localtime'), { force: true });
    fs.symlinkSync(`/usr/share/zoneinfo/Etc/GMT${east > 0 ? '-' : '+'}${Math.abs(east)}`, home.path('etc/localtime'));
  };
  home.write('etc/machine-id', 'scratch');
  home.lend('mount');
  setClockTo(14);
  fail();
  // Only this process sees the scratch folder as /etc.
  const args = ['-m', 'sh', '-c', 'mount --bind etc /etc && exec "$@"', 'sh', process.execPath, CLI, 'watch'];
  const engine = home.spawn(which.sync('unshare'), args, { env: { TZ: undefined } });
  await until(() => engine.out.includes('Watching'));
  expect(home.log().at(-1).outcome).toBe('outside-window');
  setClockTo(3);
  await until(() => shocks().length > 0);
});

it('a command whose notices hang ends, and lets a check page', async () => {
  const hanging = await serve(() => null);
  const { home, shocks, fail } = night({ pagers: [{ type: 'webhook', url: hanging.url, notices: true }] });
  for (let index = 0; index < 6; index++) home.append(`app${index}`, [record.step(ago(2)), record.apiError(ago(1))]);
  const arm = home.start(['arm']);
  await until(() => hanging.requests.length > 0);
  fail();
  home.start(['check']);
  await until(() => shocks().length > 0 && arm.exitCode === 0);
});
