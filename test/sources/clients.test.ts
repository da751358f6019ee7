import fs from 'node:fs';
import os from 'node:os';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { RealWorld } from '../../main/engine/world.ts';
import { hostOf } from '../../main/sources/files/host.ts';
import { ago, Home, IS_WINE } from '../support/home.ts';
import * as record from '../support/records.ts';

const DEAD = 4_000_001;

/** Each look comes two minutes after the last, so that it reads everything anew. */
function worldOf(home) {
  const world = new RealWorld(home.places, { role: 'command', hasPopup: true });
  let now = Date.now();
  world.now = () => now;
  const look = () => world.gather().finally(() => (now += 120_000));
  const ids = async () => (await look()).sessions.map(({ id }) => id).sort();
  return { world, look, ids, problems: async () => (await look()).problems.map(({ text }) => text) };
}

describe("a session's client", () => {
  // Wine's PowerShell lists no processes.
  it.skipIf(IS_WINE)('says how it runs and who started it', async () => {
    const home = new Home().arm();
    const pid = home.register('s', { entrypoint: 'sdk-cli', startedAt: Date.now() });
    const { world, look } = worldOf(home);
    const [session] = (await look()).sessions;
    expect(session).toMatchObject({ root: home.path('.claude/projects'), host: os.hostname(), hasTranscript: false });
    expect(session.client).toMatchObject({ pid, parentPid: process.pid, isHeadless: true });
    const lost = [session.client, { pid: DEAD, startToken: null }].map((one) => ({
      ...one,
      source: 'files',
      key: one.pid,
    }));
    expect(await world.sources.deadProcesses(lost)).toEqual([DEAD]);
  });

  it.each([
    ['one at a dialog', [{ status: 'busy' }, { status: 'waiting' }, { status: 'idle' }], 1],
    ['a busy one', [{ status: 'idle' }, { status: 'busy' }, { status: 'idle' }], 1],
    ['the older', [{ status: 'idle' }, { status: 'idle' }], 0],
    ['a live one', [{ status: 'idle' }, { status: 'waiting', pid: DEAD }], 0],
    ['the newer of two dead ones', [{ pid: DEAD }, { pid: DEAD + 1 }], 1],
  ])('is %s', async (_, entries, expected) => {
    const home = new Home();
    const pids = entries.map((entry, index) => home.register('s', { startedAt: ago(9 - index), ...entry }));
    expect((await worldOf(home).look()).sessions[0].client.pid).toBe(pids[expected]);
  });

  it('is neither one that has since been parked nor a spare worker', async () => {
    const home = new Home();
    home.append('s', [record.step(ago(1))]);
    const pid = home.register('s');
    const { look } = worldOf(home);
    await look();
    home.register('s', { pid, parkedJobId: 'ca5da5f2' });
    home.register('unused', { spare: true });
    expect((await look()).sessions).toMatchObject([{ id: 's', client: null }]);
  });

  it('is named when it has worked without a transcript, also once it rests', async () => {
    const home = new Home();
    home.register('unprompted', { status: 'idle' });
    const pid = home.register('shop', { statusUpdatedAt: ago(0.2) });
    const { problems } = worldOf(home);
    expect(await problems()).toEqual([]);
    expect(await problems()).toEqual([expect.stringContaining('Claude in shop keeps no transcript')]);
    home.register('shop', { pid, status: 'idle' });
    expect(await problems()).toHaveLength(1);
    home.append('shop', [record.prompt(ago(0))]);
    expect(await problems()).toEqual([]);
  });
});

it.each([
  ['\\\\wsl.localhost\\Ubuntu\\home\\a\\.claude\\projects', null, 'Ubuntu (WSL)'],
  ['\\\\attic\\home\\projects', null, 'attic'],
  ['\\\\?\\C:\\projects', null, os.hostname()],
  ['/mnt/projects', 'win32:STUDY', 'STUDY'],
  ['/mnt/projects', 'linux:0123456789abcdef:pid:[1]', 'machine 01234567'],
  ['/mnt/projects', 'linux::pid:[1]', 'a container'],
])('the host of %s and %s is named', (root, domain, name) => {
  expect(hostOf(root, domain)).toBe(name);
});

it.each([
  [{ blocks: 1e6, bavail: 3, files: 0, ffree: 0 }, 1],
  [{ blocks: 1e6, bavail: 1e5, files: 100, ffree: 0 }, 1],
  [{ blocks: 1e6, bavail: 1e3, files: 0, ffree: 0 }, 0],
  [{ blocks: 0, bavail: 0, files: 0, ffree: 0 }, 0],
])("the transcripts' disk %j gives %i warnings", async (disk, count) => {
  const statfs = vi.spyOn(fs, 'statfsSync').mockReturnValue({ bsize: 4096, ...disk });
  onTestFinished(() => statfs.mockRestore());
  expect(await worldOf(new Home()).problems()).toEqual(Array(count).fill(expect.stringContaining('is full')));
});

describe('background output', () => {
  async function outputAt(name, ...later) {
    const home = new Home();
    const details = { backgroundTaskId: 'b1', backgroundOutputPath: home.write(name, 'GET / 200') };
    fs.utimesSync(details.backgroundOutputPath, 1_700_000_000, 1_700_000_000);
    home.append('s', [record.bySubagent(record.step(ago(9), 'serve', 'ok', { details }), 's'), later]);
    return (await worldOf(home).look()).sessions[0].backgroundOutputAt;
  }

  it("is dated by the task's own file, while the task runs", async () => {
    expect(await outputAt('b1.output')).toBe(1_700_000_000_000);
    expect(await outputAt('syslog')).toBeNull();
    expect(await outputAt('b1.output', record.taskEnded(ago(2), 'b1'))).toBeNull();
  });
});

describe('a forgotten session', () => {
  async function forgotten() {
    const home = new Home();
    for (const id of ['gone', 'other']) home.append(id, [record.prompt(ago(9)), record.step(ago(8))]);
    const helper = home.transcriptPath('agent-a', '/work/gone');
    home.write(helper, record.lines(record.bySubagent(record.step(ago(7)), 'gone')));
    home.register('gone', { pid: DEAD });
    const seen = worldOf(home);
    await seen.look();
    seen.world.sources.forget([{ id: 'gone', source: 'files' }]);
    return { home, ...seen };
  }

  it('stays out of sight, with its subagent and its dead client, and is not opened', async () => {
    const { ids } = await forgotten();
    const open = vi.spyOn(fs, 'openSync');
    onTestFinished(() => open.mockRestore());
    expect([await ids(), await ids()]).toEqual([['other'], ['other']]);
    expect(open.mock.calls.filter(([file]) => String(file).endsWith('.jsonl'))).toEqual([]);
  });

  it.each([
    ['its file changes', (home) => home.append('gone', [record.bookkeeping()]), 'dead'],
    ['it goes on in another folder', (home) => home.append('gone', [record.prompt(ago(0))], '/work/new'), 'dead'],
    ['a client takes it up', (home) => home.register('gone'), 'alive'],
  ])('comes back whole when %s', async (_, change, liveness) => {
    const { home, look } = await forgotten();
    change(home);
    const session = (await look()).sessions.find(({ id }) => id === 'gone');
    expect(session).toMatchObject({ hasTranscript: true, subagents: [{ id: 'a' }], client: { liveness } });
  });

  it('is never one that is alive', async () => {
    const { home, world, ids } = await forgotten();
    home.register('other');
    await ids();
    world.sources.forget([{ id: 'other', source: 'files' }]);
    expect(await ids()).toEqual(['other']);
  });
});
