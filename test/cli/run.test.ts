import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { CLI, Home, IS_WINDOWS, IS_WINE, until } from '../support/home.ts';
import * as record from '../support/records.ts';

const QUICK = { graceMinutes: 0 };
const node = (script, ...args) => ['run', '--', process.execPath, '-e', script, '--', ...args];
const WAITS = 'console.log("up"); setInterval(() => {}, 1e6)';

describe('run', () => {
  it('arms, and passes on arguments, input, output and the exit code', async () => {
    const home = new Home().configure(QUICK);
    const pages = home.program('pavlok');
    const script = 'console.error(process.argv[1]); process.stdin.pipe(process.stdout); process.exitCode = 3';
    const { code, out, err } = await home.start(node(script, '--now $(a) "b"'), { input: 'typed' }).ended;
    expect([code, out]).toEqual([3, 'typed']);
    expect(err).toMatch(/^Armed: .*Nothing is watching/s);
    expect(err).toContain('--now $(a) "b"');
    await home.cli('check');
    expect(pages()).toMatchObject([{ reason: expect.stringContaining('exited with code 3') }]);
  });

  it('finishes the mission with exit 0', async () => {
    const home = new Home().configure(QUICK);
    await home.cli(...node(''));
    expect((await home.json('check')).outcome).toBe('disarmed');
  });

  it.runIf(process.platform === 'linux')(
    'ends the mission that it armed only once its processes have gone',
    async () => {
      const home = new Home().configure();
      home.lend('sleep');
      await home.cli('run', '--', 'sh', '-c', 'sleep 600 >/dev/null 2>&1 & echo $! > pid');
      expect((await home.json('status')).mission.quiet).toBe(true);
      process.kill(Number(home.read('pid')));
      await until(async () => (await home.json('check')).outcome === 'disarmed');
    },
  );

  it('arms nothing for a program that is not there', async () => {
    const home = new Home().configure();
    expect((await home.cli('run', '--', 'no-such-program')).code).toBe(127);
    expect((await home.json('status')).armed).toBe(false);
  });

  it.skipIf(IS_WINDOWS).each([
    ['SIGTERM', 'paged'],
    ['SIGINT', 'disarmed'],
  ])('passes on %s, after which the check says %s', async (signal, outcome) => {
    const home = new Home().configure(QUICK);
    home.program('pavlok');
    const wrapper = home.start(node(WAITS));
    await until(() => wrapper.out.includes('up'));
    wrapper.kill(signal);
    await wrapper.ended;
    expect([wrapper.signalCode, (await home.json('check')).outcome]).toEqual([signal, outcome]);
  });

  it.skipIf(IS_WINDOWS)('outlasts a hang-up together with a command under nohup', async () => {
    const home = new Home().configure(QUICK);
    home.lend('nohup');
    const wrapper = home.start(['run', '--', 'nohup', 'sh', '-c', 'echo up; read line; exit 7']);
    await until(() => wrapper.out.includes('up'));
    wrapper.kill('SIGHUP');
    wrapper.stdin.end('go\n');
    expect((await wrapper.ended).code).toBe(7);
  });

  // Wine's PowerShell lists no processes.
  it.skipIf(IS_WINE)(
    'owns the sessions beneath it, in any folder and outside the projects, and no others',
    async () => {
      const home = new Home().configure().arm(5, { projects: ['/work/other'] });
      const wrapper = home.start(node('console.log(process.pid); process.stdin.resume()'));
      const pid = Number(await until(() => wrapper.out));
      for (const id of ['ours', 'other']) home.append(id, [record.prompt(Date.now()), record.step(Date.now())]);
      home.register('ours', { pid, startedAt: Date.now() });
      home.register('other');
      const runs = await until(async () => {
        const { runs: found } = await home.json('status');
        return found.length === 2 && found;
      }, 50_000);
      expect(runs.map(({ name, role, sessionCount }) => [name, role, sessionCount]).sort()).toEqual([
        ['other', 'watched', 1],
        ['ours', 'watched', 2],
      ]);
      wrapper.stdin.end();
      await wrapper.ended;
    },
  );
});

describe.skipIf(IS_WINDOWS)('a wrapped script', () => {
  it('can open /dev/stderr behind a pipe, and keeps the order of its two outputs', async () => {
    const home = new Home().configure();
    const script = 'for n in 1 2 3; do echo out $n; echo err $n > /dev/stderr; done';
    const line = '"$0" "$1" run -- /bin/sh -ec "$2" 2>&1 | /bin/cat';
    const out = execFileSync('/bin/sh', ['-c', line, process.execPath, CLI, script], {
      env: home.env,
      encoding: 'utf8',
    });
    expect(out).toMatch(/\nout 1\nerr 1\nout 2\nerr 2\nout 3\nerr 3\n/);
  });

  it('lengthens a mission that would end under it', async () => {
    const home = new Home().configure();
    await home.cli('arm', '--hours', '0.5');
    await home.cli(...node(''));
    expect(Date.parse((await home.json('status')).mission.expiresUtc)).toBeGreaterThan(Date.now() + 6 * 3_600_000);
  });

  it.each([
    ['has not failed if it was seen to outlive its wrapper', true, 0],
    ['has failed if it went with its wrapper', false, 1],
  ])('%s', async (_, isSeen, faults) => {
    const home = new Home().configure(QUICK);
    const wrapper = home.start(node('console.log(process.pid); setInterval(() => {}, 1e6)'));
    const pid = Number(await until(() => wrapper.out));
    await until(async () => (await home.json('status')).runs.length === 1);
    wrapper.kill('SIGKILL');
    await until(() => wrapper.signalCode);
    if (isSeen) await home.cli('check');
    process.kill(pid, 'SIGKILL');
    const status = await until(async () => {
      const seen = await home.json('status');
      return seen.sessions[0].state !== 'working' && seen;
    });
    expect(status.faults).toHaveLength(faults);
  });
});
