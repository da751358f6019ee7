import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../main/base/time.ts';
import { at } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { armedAt0100, every, wait, working } from '../../support/short-night.ts';

const TICKET = working('Ticket closed, and all tests pass.');

describe('a loop', () => {
  async function looped(settings, last = TICKET) {
    const night = armedAt0100(settings, []);
    await every(night, 2, '01:10', (_, round) => night.headless('shop', round < 4 ? TICKET : last));
    return night;
  }

  it('is one run with a count', async () => {
    const night = armedAt0100({}, []);
    for (let round = 0; round < 200; round++) {
      night.now += 1000;
      night.headless('shop', TICKET);
    }
    await wait(night, '01:06');
    expect(night.snapshot.runs).toMatchObject([{ name: 'shop', sessionCount: 200, headless: true }]);
    expect(night.snapshot.sessions).toHaveLength(200);
  });

  it.each([
    ['page-unless-finished', ['01:30']],
    ['notify', []],
  ])('that stops without its own word, under whenIdle "%s", pages at %j', async (whenIdle, pages) => {
    const night = await looped({ whenIdle });
    await wait(night, '01:35');
    expect(night.pages()).toEqual(pages);
  });

  it('stays one run when the last records of a round are read after the next has begun', async () => {
    const night = armedAt0100({}, []);
    night.headless('shop', TICKET);
    await wait(night, '01:02');
    const [first] = night.snapshot.sessions;
    night.headless('shop', TICKET);
    await wait(night, '01:03');
    night.write(first.id, record.finish(at('01:01')), record.closing());
    await wait(night, '01:04');
    expect(night.snapshot.runs).toMatchObject([{ sessionCount: 2 }]);
  });

  it('gets no longer for having waited out a limit', async () => {
    const night = await looped({}, (now) => record.usageLimit(now, at('01:40')));
    await wait(night, '01:41');
    night.headless('shop', TICKET);
    await wait(night, '02:05');
    expect(night.pages()).toEqual(['02:01']);
  });

  it('gets three times its usual pause', async () => {
    const night = armedAt0100({}, []);
    await every(night, 10, '01:30', () => night.headless('shop', TICKET));
    await wait(night, '02:05');
    expect([night.pages(), night.reasons]).toEqual([['02:00'], [expect.stringContaining('after 3 sessions')]]);
  });

  it('that says it is done makes the mission quiet only once no session has followed', async () => {
    const night = await looped({}, working('WATCHDOG: DONE'));
    await wait(night, '01:29');
    expect(night.snapshot.mission.quiet).toBe(false);
    await wait(night, '01:31');
    expect([night.snapshot.mission.quiet, night.pages()]).toEqual([true, []]);
  });

  it('is reopened by a session after it said that it was done', async () => {
    const night = await looped({}, working('WATCHDOG: DONE'));
    await wait(night, '01:12');
    night.headless('shop', record.apiError);
    await wait(night, '01:20');
    expect(night.pages()).toEqual(['01:17']);
  });

  it.each([
    ['fail', record.apiError],
    ['die before any reply', () => []],
  ])('whose sessions all %s is one fault, on time', async (_, records) => {
    const night = await looped({}, records);
    await every(night, 2, '01:30', () => night.headless('shop', records));
    expect([night.pages(), night.snapshot.faults.length]).toEqual([['01:15'], 1]);
  });

  it('goes on as one run when the clock is set back', async () => {
    const night = await looped({});
    night.jumpTo('00:30');
    await night.until('00:55', { step: 5 * MINUTE, each: () => night.headless('shop', TICKET) });
    expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
  });

  it('of an older client, which writes no closing record, gets over an error', async () => {
    const night = armedAt0100({}, []);
    await every(night, 2, '01:08', (_, round) => {
      const id = night.headless('shop', round === 0 ? record.apiError : TICKET);
      night.session(id).digest.own.closed = false;
    });
    expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
  });

  it.each([
    ['the same prompt is one', () => 'Take the next ticket', ['02:00']],
    ['a new prompt each time is a chat', (round) => ['Plan it', 'Build it', 'Test it'][round], []],
  ])('that resumes one session with %s', async (_, promptOf, pages) => {
    const night = armedAt0100({}, []);
    await every(night, 10, '01:30', (now, round) => {
      const records = [record.prompt(now, promptOf(round), 'sdk'), TICKET(now)].flat(2);
      night.write('shop', ...records.map((one) => ({ ...one, entrypoint: 'sdk-cli' })), record.closing());
    });
    await night.until('02:05', { step: 5 * MINUTE });
    expect(night.pages()).toEqual(pages);
  });

  it('is not taken for another beside it', async () => {
    const night = armedAt0100({}, []);
    night.headless('shop', TICKET, 'Review the open pull requests');
    night.headless('shop', TICKET);
    await every(night, 2, '01:15', () => {
      night.headless('shop', record.apiError);
      night.headless('shop', TICKET, 'Review the open pull requests');
    });
    expect([night.pages(), night.snapshot.runs.map(({ sessionCount }) => sessionCount)]).toEqual([['01:07'], [8, 8]]);
  });
});

describe('a crash', () => {
  async function crashed() {
    const night = armedAt0100();
    await wait(night, '01:01');
    night.write('shop', record.step(night.now));
    night.die('shop');
    return night;
  }

  it('is not erased by a stray headless session in its folder', async () => {
    const night = await crashed();
    await every(night, 2, '01:10', () => night.headless('shop', TICKET));
    expect(night.reasons).toEqual(['shop (interactive): Claude died mid-turn after 01:01']);
  });

  it('ends when the owner starts again and it works', async () => {
    const night = await crashed();
    await wait(night, '01:03');
    night.session('again', '/work/shop');
    night.start('again');
    await wait(night, '01:15');
    expect([night.pages(), night.snapshot.runs.length]).toEqual([[], 1]);
  });

  it.each([
    ['after it was seen', '01:02'],
    ['before it was seen', '01:01'],
  ])('is remembered when its registry entry goes %s', async (_, sweptAt) => {
    const night = await crashed();
    if (sweptAt === '01:02') await wait(night, sweptAt);
    night.session('shop').client = null;
    await wait(night, '01:10');
    expect([night.pages(), night.stateOf('shop')]).toEqual([['01:06'], 'crashed']);
  });
});

it('a client that clears its conversation goes on as the same run', async () => {
  const night = armedAt0100();
  night.finish('shop', 'Which database should I use?');
  await wait(night, '01:03');
  const { client } = night.session('shop');
  night.livePids.add(client.pid);
  night.session('shop').client = null;
  night.session('cleared', '/work/shop').client = client;
  await wait(night, '01:15');
  expect([night.pages(), night.snapshot.runs]).toMatchObject([[], [{ id: 'shop', sessionId: 'cleared' }]]);
});

it('runs in folders of one name are told apart', async () => {
  const night = armedAt0100({}, []);
  const folders = { a: '/work/shop/.claude/worktrees/fix', b: '/work/blog/fix', c: '/work/blog/fix', d: '/work/api' };
  for (const [id, cwd] of Object.entries(folders)) night.start(night.session(id, cwd).id);
  await night.pass();
  expect(night.snapshot.runs.map(({ name }) => name).sort()).toEqual([
    'api',
    'fix (in blog, b)',
    'fix (in blog, c)',
    'fix (in shop)',
  ]);
});

it('a client in a container that is in mid-turn at arming joins', async () => {
  const night = armedAt0100();
  night.client('shop', { liveness: 'unknown' });
  night.jumpTo('01:05');
  night.arm().start('blog');
  await night.workUntil('01:21');
  expect(night.pages()).toEqual(['01:20']);
});

describe('files that are deleted', () => {
  it('do not erase the question of a headless run that might yet have gone on', async () => {
    const night = armedAt0100({}, ['blog']);
    const id = night.headless('shop', working('Which database should I use?'));
    await night.pass();
    night.sessions.delete(id);
    await night.workUntil('01:21');
    expect(night.reasons).toEqual(['shop: stopped at 01:00 with a question']);
  });

  it('do not answer a request for permission', async () => {
    const night = armedAt0100();
    night
      .write('shop', record.call(night.now, 'deploy'))
      .client('shop', { status: 'waiting', waitingFor: 'permission' });
    await wait(night, '01:01');
    night.livePids.add(night.session('shop').client.pid);
    night.session('shop').client = null;
    await wait(night, '01:06');
    expect(night.pages()).toEqual(['01:05']);
  });
});
