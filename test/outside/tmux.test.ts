import { execFileSync } from 'node:child_process';
import { describe, expect, it, onTestFinished } from 'vitest';
import { pasteLine, pressEscape } from '../../main/actions/tmux.ts';
import { claude } from '../../main/agents/claude/agent.ts';
import { Home, pause, until } from '../support/home.ts';

/** A real tmux server, whose pane %0 holds a shell that runs a stand-in client. That one records every key. */
async function pane(screen = '❯ ') {
  const home = new Home();
  const keys = JSON.stringify(home.path('keys'));
  const started = home.program(
    'client',
    `process.stdin.setRawMode(true).on('data', (key) => fs.appendFileSync(${keys}, key)); console.log('\\x1b[?2004h${screen}')`,
  );
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', home.path('tmux.sock'), ...args], { encoding: 'utf8' });
  tmux('-f', '/dev/null', 'new-session', '-d', 'bash --norc --noprofile');
  onTestFinished(() => tmux('kill-server'));
  tmux('send-keys', home.path('bin/client'), 'Enter');
  await until(() => tmux('capture-pane', '-p').includes('❯'));
  const client = { pid: started()[0].pid, pane: '%0', liveness: 'alive', status: 'idle' };
  return {
    tmux,
    client,
    session: { client, tmuxSocket: home.path('tmux.sock') },
    typed: () => pause(200).then(() => home.read('keys')),
  };
}

/** Signals the client, and waits until the shell has said what became of it. */
function signal({ client, tmux }, name) {
  process.kill(client.pid, name);
  return until(() => /Stopped|Killed/.test(tmux('capture-pane', '-p')));
}

const aim = (session, freshClient = () => session.client) => ({ session, agent: claude, freshClient });

describe('a tmux nudge', () => {
  it('clears the draft, pastes, and presses Enter once', async () => {
    const { client, session, typed } = await pane();
    await pasteLine(aim({ client }), '-go on;\nplease;');
    const line = '\x15\x1b[200~-go on; please; \x1b[201~\r';
    await expect.poll(typed, { timeout: 30_000 }).toBe(line);
    await pressEscape(aim(session, () => ({ ...client, status: 'busy' })));
    await expect.poll(typed, { timeout: 30_000 }).toBe(`${line}\x1b`);
  });

  it.each([
    ['a dialog is open', ({ client }) => Object.assign(client, { status: 'waiting' }), 'its state has changed'],
    ['the pane is in copy mode', ({ tmux }) => tmux('copy-mode'), 'copy mode'],
    ['the client is suspended, and the shell is back', (target) => signal(target, 'SIGSTOP'), 'foreground'],
    ['the client is dead', (target) => signal(target, 'SIGKILL'), 'another process'],
  ])('sends no key when %s', async (_, change, why) => {
    const target = await pane();
    await change(target);
    await expect(pasteLine(aim(target.session), 'go on')).rejects.toThrow(why);
    expect([await target.typed(), target.tmux('capture-pane', '-p').includes('go on')]).toEqual(['', false]);
  });

  it('sends no key at a menu that the registry does not know of', async () => {
    const { session, typed } = await pane('❯ 1. Yes');
    await expect(pasteLine(aim(session), 'go on')).rejects.toThrow('menu');
    expect(await typed()).toBe('');
  });

  it("sends no key to another server's pane of the same id", async () => {
    const [ours, theirs] = [await pane(), await pane()];
    await expect(pasteLine(aim({ ...theirs.session, client: ours.client }), 'go on')).rejects.toThrow(
      'another process',
    );
    expect([await ours.typed(), await theirs.typed()]).toEqual(['', '']);
  });

  it('holds back Enter if a dialog opens after the paste', async () => {
    const { client, session, typed } = await pane();
    const statuses = ['idle', 'waiting'];
    await expect(
      pasteLine(
        aim(session, () => ({ ...client, status: statuses.shift() })),
        'go on',
      ),
    ).rejects.toThrow('its state has changed');
    expect(await typed()).not.toContain('\r');
  });
});
