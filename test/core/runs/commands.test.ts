import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { answerEffects, JUDGE } from '../../support/remedy-effects.ts';
import { armedAt0100, every, wait, working } from '../../support/short-night.ts';

function wrap(night, fields = {}) {
  const id = `command-${night.commands.length}`;
  const command = {
    id,
    name: 'loop.sh',
    lineId: 'line',
    cwd: '/work/shop',
    hostId: '',
    host: 'laptop',
    pid: 77,
    startedAt: night.now,
  };
  night.commands.push({ ...command, outputAt: null, sessions: [], strangers: [], exit: null, ...fields });
  return night.commands.at(-1);
}

function exit(night, code, fields = {}) {
  night.commands.at(-1).exit = { at: night.now, code, signal: null, isByCtrlC: false, ...fields };
}

/** A script that has run two sessions, unlike and far apart, by 01:10. */
async function wrapped(lastWords) {
  const night = armedAt0100({}, []);
  wrap(night);
  await every(night, 5, '01:10', (_, round) => night.headless('shop', working(lastWords), ['Plan', 'Build'][round]));
  return night;
}

describe('a wrapped command', () => {
  it('and the sessions beneath it are one run, which a stranger does not join', async () => {
    const night = await wrapped('Noted.');
    await wait(night, '01:12');
    night.commands[0].strangers.push(night.headless('shop', working('Noted.'), 'Summarise the log'));
    await night.pass();
    expect(night.snapshot.runs.map(({ sessionCount }) => sessionCount)).toEqual([1, 3]);
  });

  it.each([
    ['Noted.', 0, {}, [], false],
    ['Which database should I use?', 0, {}, ['shop: stopped at 01:10 with a question'], true],
    ['WATCHDOG: DONE', 3, {}, ['shop: loop.sh exited with code 3 at 01:10'], true],
    ['Noted.', null, { signal: 'SIGKILL' }, ['shop: loop.sh was ended by SIGKILL at 01:10'], true],
    ['Which database should I use?', 130, { isByCtrlC: true }, [], true],
  ])('after "%s" and exit %s %j pages for %j', async (lastWords, code, fields, reasons, isUnfinished) => {
    const night = await wrapped(lastWords);
    await night.pass();
    exit(night, code, fields);
    await wait(night, '01:16');
    expect([night.reasons, !night.snapshot.mission.quiet]).toEqual([reasons, isUnfinished]);
  });

  it('keeps the mission armed while it runs, whatever its sessions say', async () => {
    const night = await wrapped('WATCHDOG: DONE');
    await wait(night, '01:35');
    expect([night.pages(), night.snapshot.armed]).toEqual([[], true]);
  });

  it('with no agent beneath it works while it prints, and pages for its own silence', async () => {
    const night = armedAt0100({ inactivityThresholdMinutes: 30 }, ['blog']);
    const command = wrap(night);
    await every(night, 1, '01:45', (now) => {
      command.outputAt = Math.min(now, at('01:10'));
      night.write('blog', record.step(now));
    });
    expect([night.pages(), night.reasons]).toEqual([['01:41'], ['shop: loop.sh stuck since 01:10']]);
  });

  it('that dies at each start is one fault, which a start that lasts ends', async () => {
    const night = armedAt0100({}, []);
    await every(night, 2, '01:10', () => wrap(night) && exit(night, 1));
    expect([night.pages(), night.snapshot.runs.length]).toEqual([['01:07'], 1]);
    await wait(night, '01:11');
    wrap(night);
    await wait(night, '01:13');
    expect(night.snapshot.faults).toEqual([]);
  });
});

describe('Ctrl-C ends the fault of a wrapped loop', () => {
  it.each([
    ['fail', record.apiError],
    ['die before any reply', () => []],
    ['leave a subagent at work', (now) => [record.call(now, 'agent'), record.bySubagent(record.step(now + 1), 'shop')]],
  ])('whose sessions %s', async (_, records) => {
    const night = armedAt0100({}, []);
    wrap(night);
    await every(night, 1, '01:03', () => night.headless('shop', records));
    exit(night, 130, { isByCtrlC: true });
    await wait(night, '01:04');
    expect(night.snapshot.faults).toEqual([]);
  });
});

describe('a wrapped client that was killed is well again', () => {
  it.each([
    ['resumed', 'shop'],
    ['started again by hand', 'again'],
  ])('once it is %s, and works', async (_, id) => {
    const night = armedAt0100({}, []);
    wrap(night, { sessions: ['shop'] });
    night.start('shop');
    await wait(night, '01:01');
    night.die('shop');
    exit(night, null, { signal: 'SIGKILL' });
    await wait(night, '01:04');
    night.session(id, '/work/shop').client = null;
    night.resume(id);
    await night.workUntil('01:10');
    expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
  });
});

describe('a script that goes on after its agent has finished', () => {
  it.each([
    ['hangs', {}, false, ['01:30']],
    ['hangs, whatever the judge says', JUDGE, false, ['01:30']],
    ['prints', {}, true, []],
  ])('and %s pages accordingly', async (_, settings, prints, pages) => {
    const night = armedAt0100({ whenIdle: 'page-unless-finished', inactivityThresholdMinutes: 30, ...settings }, []);
    answerEffects(night, { verdict: 'DONE' });
    const command = wrap(night);
    night.headless('shop', working('The fix is complete, and all 14 tests pass.'));
    await night.until('01:35', { step: 5 * MINUTE, each: (now) => (command.outputAt = prints ? now : null) });
    expect(night.pages()).toEqual(pages);
  });
});

it('a wrapped loop in other folders stays one run when the command no longer lists its first sessions', async () => {
  const night = armedAt0100({}, []);
  const command = wrap(night);
  for (let round = 0; round < 40; round++) {
    night.now += 1000;
    command.sessions.push(night.headless('worktree', working('Noted.')));
  }
  await night.pass();
  command.sessions.splice(0, 4);
  await night.restart().pass();
  expect(night.snapshot.runs).toHaveLength(1);
});

it.each([
  ['deleted', (night) => night.sessions.clear()],
  ['out of reach', (night) => (night.away = [...night.sessions.keys()])],
])('a wrapped loop whose transcripts are %s is still one run, which exit 0 finishes', async (_, lose) => {
  const night = await wrapped('Noted.');
  night.commands[0].outputAt = at('01:11');
  lose(night);
  await wait(night, '01:12');
  expect(night.snapshot.runs).toHaveLength(1);
  exit(night, 0);
  await night.pass();
  expect(night.snapshot.mission.quiet).toBe(true);
});

it('a wrapped loop whose clients keep no transcript works while it prints', async () => {
  const night = armedAt0100({}, []);
  const command = wrap(night);
  await night.until('01:30', {
    step: 5 * MINUTE,
    each(now) {
      night.sessions.clear();
      night.client(`client-${now}`, { status: 'busy', isHeadless: true, pid: now });
      command.sessions.push(`client-${now}`);
      command.outputAt = now;
    },
  });
  expect(night.pages()).toEqual([]);
});

describe('a mission that `run` armed', () => {
  async function armedByRun() {
    const night = await wrapped('Noted.');
    night.marker.armedBy = 'run';
    return night;
  }

  it.each([
    [0, {}, false],
    [130, { isByCtrlC: true }, false],
    [3, {}, true],
  ])('after exit %s %j is still armed: %s', async (code, fields, isArmed) => {
    const night = await armedByRun();
    exit(night, code, fields);
    await night.pass();
    expect(night.snapshot.armed).toBe(isArmed);
  });

  it('lasts while a process of the command lives on', async () => {
    const night = await armedByRun();
    exit(night, 0);
    night.commands[0].hasLeftovers = true;
    await night.pass();
    expect(night.snapshot.mission.quiet).toBe(true);
    night.commands[0].hasLeftovers = false;
    await night.pass();
    expect(night.snapshot.armed).toBe(false);
  });

  it('lasts while another run is at work, and ends with it', async () => {
    const night = await armedByRun();
    night.start('blog');
    exit(night, 130, { isByCtrlC: true });
    await night.workUntil('01:30', 'blog');
    expect(night.snapshot.mission.quiet).toBe(false);
    night.finish('blog', 'WATCHDOG: DONE');
    await night.pass();
    expect([night.snapshot.armed, night.pages()]).toEqual([false, []]);
  });
});

it.each([
  ['lives', () => {}, { pid: 77 }],
  ['has exited', (night) => exit(night, 1), null],
])('a stop names the pid of a command only while it lives: it %s', async (_, end, script) => {
  const night = await wrapped('Ticket closed.');
  end(night);
  await night.pass();
  await night.submit({ type: 'stop', sessionId: night.snapshot.runs[0].sessionId, by: 'test' });
  expect(night.remedyEffects.filter(({ type }) => type === 'stop-run')).toMatchObject([{ loop: { script } }]);
});
