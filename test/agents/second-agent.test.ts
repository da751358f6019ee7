import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { AGENTS } from '../../main/agents/kinds.ts';
import { check, dryRun } from '../../main/engine/once.ts';
import { RealWorld } from '../../main/engine/world.ts';
import { ago, Home } from '../support/home.ts';
import { quill } from '../support/quill.ts';
import * as record from '../support/records.ts';

// The one line that an agent needs outside its own files.
AGENTS.push(quill);

function write(home, name, header, ...records) {
  home.write(`.quill/days/2026/06/10/${name}.log`, record.lines({ folder: '/work/ledger', ...header }, ...records));
}

describe('an agent with another layout and no registry', () => {
  it('is paged for while Claude works on', async () => {
    const home = new Home().configure().arm();
    const pages = home.program('pavlok');
    home.append('shop', [record.step(ago(1))]);
    write(home, '1', { thread: 'q' }, { at: ago(20), asked: 'Balance it' }, { at: ago(9), error: 'overloaded' });

    const { outcome, problems } = await check(home.places, false, new AbortController().signal);
    expect([outcome, problems]).toEqual(['paged', []]);
    expect(pages().map(({ reason }) => reason)).toEqual([expect.stringMatching(/ledger.*overloaded/i)]);
  });

  it('has its subagents and its folder read from the first record of a long file', async () => {
    const home = new Home();
    write(home, '1', { thread: 'q' }, { padding: 'x'.repeat(3_000_000) }, { at: ago(60), said: 'Delegating' });
    write(home, '2', { thread: 'helper', parent: 'q' }, { at: ago(1), said: 'Adding up' });
    const { sessions } = (await dryRun(home.places)).snapshot;
    expect(sessions).toMatchObject([{ id: 'q', cwd: '/work/ledger', state: 'working' }]);
  });

  it.runIf(process.platform === 'linux')('has its client found by the working folder', async () => {
    const home = new Home().arm();
    fs.symlinkSync(process.execPath, home.path('bin/quill'));
    const { pid } = home.spawn(home.path('bin/quill'), ['-e', 'setInterval(() => {}, 1e6)']);
    write(home, '1', { thread: 'q', folder: home.root }, { at: ago(1), said: 'Adding up' });
    const { sessions } = await new RealWorld(home.places, { role: 'command', hasPopup: false }).gather();
    expect(sessions).toMatchObject([{ agent: { id: 'quill', name: 'Quill' }, client: { pid, liveness: 'alive' } }]);
  });
});
