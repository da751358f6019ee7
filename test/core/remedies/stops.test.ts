import { describe, expect, it } from 'vitest';
import { requestOf } from '../../../main/core/answers/requests.ts';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes } from '../../support/remedy-effects.ts';
import { armedAt0100, every, wait, working } from '../../support/short-night.ts';

const STOPPING = { whenRunaway: 'stop', nudge: { enabled: true } };
const refused = (now) => record.step(now, undefined, 'Refused', { isError: true });
const stop = (night, sessionId) => night.submit({ type: 'stop', sessionId, by: 'test' });

function letGoOn(night) {
  const [run] = night.look.decision.runs;
  const requestId = requestOf(run, night.config.settings).id;
  return night.submit({
    type: 'answer',
    id: 'a',
    sessionId: run.facts.id,
    requestId,
    choice: 'continue',
    text: '',
    by: 'test',
    sender: 'owner',
  });
}

/** `shop` has had no result since 01:00, and was told to stop at 01:20. */
async function runaway(options) {
  const night = armedAt0100(STOPPING);
  answerEffects(night, options);
  await every(night, 1, '01:20', (now) => night.write('shop', refused(now)));
  return night;
}

describe('a looping run, with whenRunaway "stop"', () => {
  it('is stopped with a notice, and is then no fault and not nudged', async () => {
    const night = await runaway();
    night.stop('shop', record.interrupt(night.now));
    await wait(night, '05:00');
    expect([night.remedyEffects.map(({ type }) => type), night.pages(), night.runOf('shop').role]).toEqual([
      ['stop-run'],
      [],
      'stopped',
    ]);
    expect(night.notices).toContain('01:20 Stopped, as it has had no result for too long · shop');
  });

  it('pages if the stop does not take', async () => {
    const night = await runaway({ obstacle: 'it has no hooks' });
    await every(night, 1, '01:30', (now) => night.write('shop', refused(now)));
    expect([night.pages(), night.reasons]).toEqual([['01:25'], ['shop: could not be stopped: it has no hooks']]);
  });

  it('is released before it is told to continue, and has its time anew', async () => {
    const night = await runaway();
    night.stop('shop', record.finish(night.now, 'Stopping.'));
    await wait(night, '01:30');
    await letGoOn(night);
    night.prompt('shop', 'go on', 'sdk');
    await every(night, 1, '01:55', (now) => night.write('shop', refused(now)));
    expect(night.remedyEffects.map(({ type }) => type)).toEqual(['stop-run', 'release-run', 'answer', 'stop-run']);
    expect(effectTimes(night, 'stop-run')).toEqual(['01:20', '01:50']);
  });

  it("is released at the mission's end", async () => {
    const night = await runaway();
    await night.disarm();
    expect(effectTimes(night, 'release-run')).toEqual(['01:20']);
  });
});

it('a spent budget stops every run that is at work, and wakes nobody', async () => {
  const night = armedAt0100({ ...STOPPING, budgetUsd: 5 }, ['shop', 'blog']);
  answerEffects(night);
  night.finish('blog', 'WATCHDOG: DONE');
  night.spent.usd = 6;
  await wait(night, '01:01');
  night.stop('shop', record.interrupt(night.now));
  await wait(night, '04:00');
  expect([night.remedyEffects.map(({ key }) => key), night.pages()]).toEqual([['shop'], []]);
});

describe('a loop', () => {
  /** A round that has its prompt, and is held before its first request. */
  function heldRound(night) {
    night.session('held', '/work/shop');
    night.write('held', { ...record.prompt(night.now, 'Take the next ticket', 'sdk'), entrypoint: 'sdk-cli' });
    night.client('held', { status: 'busy', isHeadless: true });
  }

  async function looping(settings) {
    const night = armedAt0100(settings, []);
    answerEffects(night);
    await every(night, 2, '01:06', () => night.headless('shop', working('Ticket closed.')));
    return night;
  }

  it('that goes on after its plan is ticked is held', async () => {
    const night = await looping(STOPPING);
    night.marker.plan = '/work/shop/PLAN.md';
    night.planCopies = [{ folder: '/work/shop', done: 2, total: 2, modifiedAt: night.now }];
    await wait(night, '01:08');
    heldRound(night);
    await wait(night, '04:00');
    expect([night.remedyEffects, night.pages()]).toMatchObject([
      [{ type: 'stop-run', loop: { repository: '/work/shop' } }],
      [],
    ]);
  });

  it('stays held when the mission ends, until the owner lets it go on', async () => {
    const night = await looping({});
    await stop(night, night.runOf('shop').sessionId);
    night.jumpTo('01:07');
    heldRound(night);
    await wait(night, '01:30');
    await night.disarm();
    await wait(night, '01:40');
    await letGoOn(night);
    expect([effectTimes(night, 'release-run'), night.pages()]).toEqual([['01:40'], []]);
  });

  it('pages if its rounds keep coming', async () => {
    const night = await looping({});
    await stop(night, night.runOf('shop').sessionId);
    await every(night, 2, '01:20', () => night.headless('shop', working('Ticket closed.')));
    expect(night.pages()).toEqual(['01:12']);
  });
});
