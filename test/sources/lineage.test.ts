import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { RealWorld } from '../../main/engine/world.ts';
import { originOf, readLineage } from '../../main/sources/files/lineage.ts';
import { AgentSession } from '../support/agents.ts';
import { ago, Home, until } from '../support/home.ts';
import * as pi from '../support/pi-records.ts';
import * as record from '../support/records.ts';

/** No system has pids this high, so only the table speaks of them. */
const CLIENT = 2 ** 23;

/** The client, and then its ancestors. */
const tableOf = (lines, variables) =>
  ['claude -p', ...lines].map((commandLine, index) => ({
    pid: CLIENT + index,
    parent: index < lines.length ? CLIENT + index + 1 : 1,
    name: commandLine.split(' ')[0],
    commandLine,
    startToken: 'first',
    startedAt: 0,
    variables,
  }));

async function sessionsIn(home) {
  const { sessions } = await new RealWorld(home.places, { role: 'command', hasPopup: false }).gather();
  return Object.fromEntries(sessions.map((session) => [session.id, session]));
}

it.each([
  [
    ['timeout 600 claude', 'bash round.sh', 'python3 night.py', '-zsh', 'some-terminal'],
    [2, 3],
  ],
  [['sh -c night.sh', 'CRON -f'], [1]],
  [['bash loop.sh', 'node /usr/bin/session-watchdog run', 'bash all.sh'], [1]],
  [['tmux new-session'], []],
  [['pwsh -File loop.ps1', 'svchost -k netsvcs', 'services'], [1]],
])('of the ancestors %j, those that could be a script are %j', (lines, places) => {
  expect(readLineage(CLIENT, tableOf(lines)).ancestors.map(({ pid }) => pid - CLIENT)).toEqual(places);
});

it('a later process with the pid of a parent is no ancestor', () => {
  const [client, parent] = tableOf(['node server.js']);
  expect(readLineage(CLIENT, [client, { ...parent, startedAt: 5000 }]).ancestors).toEqual([]);
});

it('nothing is known of a client that is not listed yet', () => {
  expect(readLineage(CLIENT, [])).toBeUndefined();
});

describe('a client was started by', () => {
  const BELOW_AGENT = ['bash -c review', 'agent', 'bash night.sh'];
  const INHERITED = { CLAUDE_CODE_SESSION_ID: 'outer', CODEX_THREAD_ID: 'inner' };
  const known = new Map([
    ['outer', { startedAt: 1 }],
    ['inner', { startedAt: 2 }],
  ]);

  it.each([
    ['the agent above it, whatever its variables say', BELOW_AGENT, INHERITED, { sessionId: 'above' }, 'above'],
    ['the session that a daemon names', BELOW_AGENT, INHERITED, { isShared: true }, 'inner'],
    ['someone unknown, if the daemon names none', BELOW_AGENT, {}, { isShared: true }, undefined],
    ['the session that it names, once detached', ['bash -c review'], INHERITED, null, 'inner'],
    ["nobody, below a person's shell", ['bash once.sh', '-zsh'], INHERITED, null, null],
  ])('%s', (_, lines, variables, above, startedBy) => {
    const client = { sessionId: 'own', lineage: readLineage(CLIENT, tableOf(lines, variables)) };
    const origin = originOf(client, known, new Map(above ? [[CLIENT + 2, [above]]] : []));
    expect(origin).toEqual({ startedBy, ancestors: [{ pid: CLIENT + 1, startToken: 'first' }] });
  });

  it.runIf(process.platform === 'linux')('the agent whose process is really its parent', async () => {
    const home = new Home().arm();
    const shop = await new AgentSession(home, 'claude', 'shop').run();
    shop.client.stdin.write(`'${process.execPath}' -e 'console.log(process.pid); process.stdin.resume()'\n`);
    home.register('review', { pid: Number(await until(() => shop.client.out)) });
    const sessions = await sessionsIn(home);
    shop.client.stdin.end();
    expect([sessions.shop.client.startedBy, sessions.review.client.startedBy]).toEqual([null, 'shop']);
  });
});

it("a session's repository is the same in each worktree, and is never the home folder", async () => {
  const home = new Home().arm();
  home.write('.git/HEAD', '');
  home.write('shop/.git/worktrees/fix/commondir', '../..\n');
  home.write('fix/.git', `gitdir: ${home.path('shop/.git/worktrees/fix')}\n`);
  const folders = { main: 'shop/api', linked: 'fix/api', gone: 'shop/.claude/worktrees/a', plain: 'notes' };
  for (const [id, folder] of Object.entries(folders))
    home.append(id, [{ ...record.prompt(ago(1)), entrypoint: 'sdk-cli', cwd: home.path(folder) }], home.path(folder));
  const sessions = await sessionsIn(home);
  const shop = home.path('shop');
  expect(Object.keys(folders).map((id) => sessions[id].repository)).toEqual([shop, shop, shop, undefined]);
});

it("a file beneath pi's session is its subagent's", async () => {
  const home = new Home().arm();
  const shop = new AgentSession(home, 'pi', 'shop').write(pi.prompt(ago(9)));
  const folder = `${shop.file.replace(/\.jsonl$/, '')}/job/run-0`;
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(`${folder}/session.jsonl`, record.lines(pi.header(ago(8), 'worker', shop.cwd), pi.step(ago(1))));
  expect(Object.values(await sessionsIn(home))).toMatchObject([{ id: 'shop', subagents: [{ id: 'worker' }] }]);
});
