import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes, JUDGE } from '../../support/remedy-effects.ts';
import { armedAt0100, every, wait, working } from '../../support/short-night.ts';

const FINISHED = 'The fix is complete, and all 14 tests pass.';
const SCRIPT = { pid: 50, startToken: 'a' };

/** A round that is seen alive beneath a script, and then ends. */
async function scriptedRound(night, words, folder = 'shop') {
  const id = `round-${++night.ids}`;
  night.session(id, `/work/${folder}`);
  night.write(
    id,
    { ...record.prompt(night.now, `${record.lettersOf(night.ids)} ticket`, 'sdk'), entrypoint: 'sdk-cli' },
    record.step(night.now),
  );
  night.client(id, { status: 'busy', isHeadless: true, ancestors: [SCRIPT] });
  await night.until(night.now + MINUTE);
  night.write(id, record.finish(night.now, words), record.closing());
  night.session(id).client = null;
  await night.until(night.now + MINUTE);
}

describe('a session that an agent starts', () => {
  /** `shop` is in a call from 01:01 on, in which a headless session begins. */
  async function withChild(records) {
    const night = armedAt0100();
    night.jumpTo('01:01');
    night.write('shop', record.call(night.now, 'review', { command: './review.sh' }));
    night.jumpTo('01:02');
    return { night, child: night.headless('shop', records, 'Review the diff') };
  }

  it("is the parent's progress, and its failure is the parent's to handle", async () => {
    const { night, child } = await withChild(record.step);
    await every(night, 1, '01:40', (now) => night.write(child, record.step(now)));
    night.write(child, record.apiError(night.now), record.closing());
    night.write('shop', record.result(night.now, 'review', 'The review failed'));
    await night.workUntil('02:30', 'shop');
    expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
    expect(night.snapshot.sessions.find(({ id }) => id === child)).toMatchObject({ role: 'child', runId: 'shop' });
  });

  it('is a run of its own once it outlives the wait', async () => {
    const { night, child } = await withChild(record.step);
    await night.pass();
    night.write('shop', record.result(night.now, 'review', 'Started'));
    await night.workUntil('01:10', 'shop');
    night.write(child, record.apiError(night.now), record.closing());
    await night.workUntil('01:20', 'shop');
    expect(night.pages()).toEqual(['01:15']);
  });

  it('is no child if its process shows that nobody started it', async () => {
    const { night, child } = await withChild(record.apiError);
    night.client(child, { liveness: 'dead', startedBy: null });
    await wait(night, '01:10');
    expect(night.pages()).toEqual(['01:07']);
  });

  it('stays no child once that process has gone', async () => {
    const { night, child } = await withChild(record.step);
    night.client(child, { status: 'busy', isHeadless: true, startedBy: null });
    await night.pass();
    night.write(child, record.apiError(night.now), record.closing());
    night.session(child).client = null;
    await wait(night, '01:10');
    expect(night.pages()).toEqual(['01:07']);
  });

  it('is a child if a server runs it for the call, whoever started that server', async () => {
    const { night, child } = await withChild(record.apiError);
    night.session(child).digest.own.isServed = true;
    night.client(child, { startedBy: null });
    await wait(night, '01:10');
    expect(night.pages()).toEqual([]);
  });

  it('is no child if it is a round of a loop that was running already', async () => {
    const night = armedAt0100();
    await every(night, 2, '01:06', () => night.headless('shop', working(FINISHED)));
    night.write('shop', record.call(night.now, 'build'));
    night.jumpTo('01:08');
    night.headless('shop', record.apiError);
    await wait(night, '01:15');
    expect(night.pages()).toEqual(['01:13']);
  });
});

it("a summary that only talks does not erase a round's call for help", async () => {
  const night = armedAt0100({}, []);
  night.headless('shop', working('WATCHDOG: NEEDS YOU to rotate the key'));
  night.now += 1000;
  night.headless('shop', (now) => record.finish(now, 'It worked on the cart.'), 'Summarise the session');
  await wait(night, '01:25');
  expect(night.reasons).toEqual([expect.stringMatching(/needs you$/)]);
});

describe('a loop', () => {
  it('is one across worktrees', async () => {
    const night = armedAt0100({}, []);
    await every(night, 5, '02:00', (_, round) =>
      night.headless(`shop/.claude/worktrees/t${round}`, working('Next I will take another.')),
    );
    expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
  });

  it('of two workers has stopped only when both have', async () => {
    const night = armedAt0100({}, []);
    const together = () => [1, 2].map(() => night.headless('shop', working(FINISHED)));
    await every(night, 5, '01:10', together);
    await every(night, 5, '02:00', () => night.headless('shop', working(FINISHED)));
    await wait(night, '02:40');
    expect([night.pages(), night.reasons]).toEqual([
      ['02:20'],
      [expect.stringMatching(/^[^;]*its loop stopped[^;]*$/)],
    ]);
  });

  it('is awaited for three times its usual pause, not its longest', async () => {
    const night = armedAt0100({ inactivityThresholdMinutes: 600 }, []);
    night.headless('shop', working(FINISHED));
    night.jumpTo('02:50');
    await every(night, 10, '03:20', () => night.headless('shop', working(FINISHED)));
    await wait(night, '04:30');
    expect(night.pages()).toEqual(['03:50']);
  });

  it('that keeps trying through an outage gets the patience of a nudge', async () => {
    const night = armedAt0100({ nudge: { patienceMinutes: 60 } }, []);
    await every(night, 3, '02:30', () => night.headless('shop', record.apiError));
    expect(night.pages()).toEqual(['02:03']);
  });

  it('is finished by the judge only when no further round has come', async () => {
    const night = armedAt0100(JUDGE, []);
    answerEffects(night, { verdict: 'DONE' });
    await every(night, 5, '01:15', () => night.headless('shop', working('Nichts mehr zu tun.')));
    night.remedyEffects = [];
    await wait(night, '04:00');
    expect([effectTimes(night, 'stop'), night.remedyEffects[0].inquiry.isLastRound, night.pages()]).toEqual([
      ['01:35'],
      true,
      [],
    ]);
  });
});

describe('a script', () => {
  async function scripted(words) {
    const night = armedAt0100({ inactivityThresholdMinutes: 60, whenIdle: 'page-unless-finished' }, []);
    night.livePids.add(SCRIPT.pid);
    for (const folder of ['shop', 'api', 'blog']) await scriptedRound(night, words, folder);
    return night;
  }

  it("is one run whatever its folders and prompts, and pages when it hangs after a round's DONE", async () => {
    const night = await scripted('WATCHDOG: DONE');
    await wait(night, '03:00');
    expect([night.snapshot.runs.length, night.pages(), night.reasons]).toEqual([
      1,
      ['02:05'],
      ['blog: its script has been silent since 01:05'],
    ]);
  });

  it.each([
    ['WATCHDOG: DONE', [], true],
    [FINISHED, ['01:10'], false],
  ])('that exits after %j ends the wait for another round', async (words, pages, isQuiet) => {
    const night = await scripted(words);
    night.livePids.clear();
    await wait(night, '01:12');
    expect([night.pages(), night.snapshot.mission.quiet]).toEqual([pages, isQuiet]);
  });
});

it('a fork that takes over from a failed session ends its fault', async () => {
  const night = armedAt0100({}, []);
  const history = [
    { ...record.prompt(night.now, 'Clear the board', 'sdk'), entrypoint: 'sdk-cli' },
    record.step(night.now),
    record.apiError(night.now + 1000),
  ];
  night.write('shop', ...history, record.closing());
  night.session('fork', '/work/shop');
  await wait(night, '01:02');
  night.write(
    'fork',
    ...history,
    record.prompt(night.now, 'Go on', 'sdk'),
    working('WATCHDOG: DONE')(night.now).flat(),
    record.closing(),
  );
  await wait(night, '01:30');
  expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
});
