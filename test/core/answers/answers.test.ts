import { describe, expect, it } from 'vitest';
import { requestOf } from '../../../main/core/answers/requests.ts';
import { clock } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { armedNight } from '../../support/timeline.ts';

/** 01:50, with `shop` at work and clients that take every answer. */
async function lateNight(settings = {}) {
  const night = armedNight(settings);
  night.jumpTo('01:44');
  night.arm();
  await night.workUntil('01:50');
  night.remedyJobs = ({ type, id }) => (type === 'answer' ? [{ type: 'answer-sent', id, obstacle: null }] : []);
  let serial = 0;
  night.answer = async (choice, fields = {}) => {
    await night.pass();
    const requestId = requestOf(night.look.decision.runs[0], night.config.settings)?.id ?? null;
    const usual = {
      id: `answer-${++serial}`,
      sessionId: 'shop',
      requestId,
      text: '',
      by: 'the popup',
      sender: 'owner',
    };
    await night.submit({ type: 'answer', choice, ...usual, ...fields });
    return night.events.findLast(({ event }) => event === 'answer').text;
  };
  night.given = () => night.remedyEffects.filter(({ type }) => type === 'answer');
  return night;
}

describe('an answer', () => {
  it('stops the alarm, and nothing more is sent once the run goes on', async () => {
    const night = await lateNight({ mayAllow: true });
    const dialogId = night.ask('shop');
    await night.until('01:56');
    expect(await night.answer('allow')).toBe('shop was allowed from the popup');
    expect([night.snapshot.incident?.ringing ?? false, night.given()]).toMatchObject([false, [{ dialogId }]]);
    night.leaveDialog('shop');
    await night.workUntil('02:10');
    expect(night.pages()).toEqual(['01:55']);
  });

  it('that leaves the run stopped is followed by a page, also after an acknowledgement and past the cap', async () => {
    const night = await lateNight({ maxPagesPerIncident: 1 });
    night.fail('shop');
    await night.until('01:56');
    await night.acknowledge();
    await night.answer('continue');
    await night.until('02:05');
    expect(night.pages()).toEqual(['01:55', '02:01']);
  });

  it("to continue approves nothing, also with the user's own message", async () => {
    const night = await lateNight({ nudge: { message: 'Carry on.' } });
    night.fail('shop');
    await night.answer('continue');
    expect(night.given()[0].answer.text).toMatch(/automatic.*approves nothing.*Carry on\./s);
  });

  it('that shows in the transcript but starts no turn is followed by a page', async () => {
    const night = await lateNight();
    night.finish('shop', 'Which database should I use?');
    await night.until('01:56');
    await night.answer('reply', { text: 'SQLite' });
    night.stop('shop', record.prompt(night.now, night.given()[0].answer.text));
    await night.until('02:05');
    expect(night.pages()).toEqual(['01:55', '02:01']);
  });

  it.each([
    ['of the wrong kind gives its owner time', {}, '02:02'],
    ['from a stranger gives no time', { sender: 'stranger' }, '01:58'],
  ])('%s before the wristband', async (_, fields, time) => {
    const night = await lateNight();
    night.addPager('band', { shocks: true, afterMinutes: 3 });
    night.ask('shop');
    await night.until('01:57');
    expect(await night.answer('reply', { text: 'No, keep it', ...fields })).toContain('did nothing');
    await night.until('02:05');
    expect(clock(night.sent.find(({ pager }) => pager === 'band').at)).toBe(time);
  });

  it('cannot be read as a command at a prompt', async () => {
    const night = await lateNight();
    night.finish('shop', 'Which database should I use?');
    await night.answer('reply', { text: '!rm -r ~' });
    expect(night.given()[0].answer.text).toBe('The owner answered through Session Watchdog: !rm -r ~');
  });

  it('that the hook hands to a finished run has it watched again', async () => {
    const night = await lateNight();
    night.start('blog');
    night.finish('shop', 'WATCHDOG: DONE');
    await night.workUntil('01:52');
    await night.answer('reply', { text: 'Now the docs.' });
    const wake = `<task-notification>\n<summary>Stop hook feedback</summary>\n${night.given()[0].answer.text}`;
    night.write('shop', record.prompt(night.now, wake, 'task_notification'));
    night.fail('shop');
    await night.workUntil('02:00');
    expect(night.pages()).toEqual(['01:57']);
  });

  it('may be given again when the client did not take it', async () => {
    const night = await lateNight();
    night.ask('shop');
    const { remedyJobs } = night;
    night.remedyJobs = ({ id }) => [{ type: 'answer-sent', id, obstacle: 'the hook is gone' }];
    expect(await night.answer('deny')).toBe('The answer to shop from the popup did nothing: the hook is gone');
    night.remedyJobs = remedyJobs;
    expect(await night.answer('deny')).toBe('shop was denied from the popup');
  });

  it('goes to the dialog that is open, and not to one that was answered in the terminal', async () => {
    const night = await lateNight();
    night.ask('shop', 'rm a');
    const { requests } = night.session('shop');
    night.leaveDialog('shop');
    night.jumpTo('01:51');
    night.ask('shop', 'rm b');
    night.session('shop').requests = requests;
    expect(await night.answer('deny')).toContain('no hook holds its dialog');
  });
});

describe('an answer does nothing, and is logged, when it is', () => {
  it.each([
    ['meant for another request', 'deny', { requestId: 'earlier' }, 'too late'],
    ['meant for another session', 'deny', { sessionId: 'blog' }, 'no request that is known'],
    ['bound to no request', 'deny', { requestId: null }, 'names no request'],
    ["an agent's", 'deny', { sender: 'agent' }, 'under an agent'],
    ["a stranger's", 'deny', { sender: 'stranger' }, 'from the owner'],
    ['too long', 'deny', { text: 'x'.repeat(1801) }, 'longer than 1800'],
    ['an Allow without mayAllow', 'allow', {}, 'mayAllow is off'],
    ['a "yes" to a request for permission', 'reply', { text: 'yes' }, 'only be allowed or denied'],
    ['a Continue at a dialog', 'continue', {}, 'only be allowed or denied'],
  ])('%s', async (_, choice, fields, why) => {
    const night = await lateNight();
    night.ask('shop');
    expect(await night.answer(choice, fields)).toContain(why);
    await night.until('01:56');
    expect([night.given(), night.pages()]).toEqual([[], ['01:55']]);
  });

  it('late', async () => {
    const night = await lateNight();
    const requestId = night.ask('shop');
    night.leaveDialog('shop');
    expect([await night.answer('deny', { requestId }), night.given()]).toEqual([expect.stringContaining('late'), []]);
  });

  it('repeated, also after a restart', async () => {
    const night = await lateNight({ mayAllow: true });
    night.ask('shop');
    await night.answer('deny');
    night.restart();
    expect(await night.answer('allow')).toContain('answered already');
    expect(night.given()).toMatchObject([{ answer: { choice: 'deny' } }]);
  });

  it.each([{ isWhole: false }, { kind: 'plan', text: '' }])(
    'an Allow of what cannot be shown whole: %j',
    async (fields) => {
      const night = await lateNight({ mayAllow: true });
      night.ask('shop', 'echo', fields);
      expect([await night.answer('allow'), night.given()]).toEqual([expect.stringContaining('shown whole'), []]);
    },
  );

  it('an Allow that the hook would refuse', async () => {
    const night = await lateNight({ mayAllow: true });
    night.ask('shop', 'echo', { refusesAllow: true });
    expect([await night.answer('allow'), night.given()]).toEqual([expect.stringContaining('hooks install'), []]);
  });

  it('a Continue to a question, which would read as a yes', async () => {
    const night = await lateNight();
    night.finish('shop', 'The tests pass. Shall I push to main?');
    expect([await night.answer('continue'), night.given()]).toEqual([expect.stringContaining('in words'), []]);
  });
});

describe('whenAsked: "decline"', () => {
  it('declines after the grace, never allows, and wakes nobody', async () => {
    const night = await lateNight({ whenAsked: 'decline', mayAllow: true });
    night.ask('shop');
    await night.until('01:56');
    expect(night.given().map(({ at, answer }) => [clock(at), answer])).toEqual([
      ['01:55', { choice: 'deny', text: expect.stringContaining('asleep') }],
    ]);
    night.leaveDialog('shop');
    await night.workUntil('02:05');
    expect(night.pages()).toEqual([]);
  });

  it('pages after a fresh grace if that did not help', async () => {
    const night = await lateNight({ whenAsked: 'decline' });
    night.ask('shop');
    await night.until('02:02');
    expect([night.given().length, night.pages()]).toEqual([1, ['02:00']]);
  });

  it.each([
    ['permission', '02:00'],
    ['plan', '01:55'],
  ])('is reckoned with when the page for a %s is foretold', async (kind, time) => {
    const night = await lateNight({ whenAsked: 'decline' });
    night.ask('shop', 'rm a', { kind });
    const { forecast, faults } = (await night.pass()).snapshot;
    await night.until('02:02');
    const foretold = [forecast[0].atUtc, faults[0].nextPageUtc].map((utc) => clock(Date.parse(utc)));
    expect([...foretold, ...night.pages()]).toEqual([time, time, time]);
  });

  it('pages without a fresh grace if the client did not take it', async () => {
    const night = await lateNight({ whenAsked: 'decline' });
    night.remedyJobs = ({ id }) => [{ type: 'answer-sent', id, obstacle: 'the hook is gone' }];
    night.ask('shop');
    await night.until('02:02');
    expect([night.given().length, night.pages()]).toEqual([1, ['01:55']]);
  });

  it('pages for an agent that does nothing but ask', async () => {
    const night = await lateNight({ whenAsked: 'decline', graceMinutes: 1 });
    for (const time of ['01:51', '01:52', '01:53', '01:54']) {
      night.ask('shop', `rm ${time}`);
      await night.until(time);
      night.leaveDialog('shop');
    }
    expect([night.given().length, night.pages()]).toEqual([3, ['01:54']]);
  });
});
