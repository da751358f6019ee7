import { describe, expect, it } from 'vitest';
import * as record from '../../support/records.ts';
import { answerEffects } from '../../support/remedy-effects.ts';
import { armedNight } from '../../support/timeline.ts';

const NTFY = { detailsRoom: 450, choices: ['continue', 'deny'] };
const TELEGRAM = { detailsRoom: 2800, choices: ['continue', 'reply', 'allow', 'deny', 'stop'] };

/** 01:50, with a second phone that has these traits. Like a real service, it repeats all that was said at each poll. */
async function withPhone(traits, settings = {}, ids = ['shop'], { result, ...options } = {}) {
  const night = armedNight({ mayAllow: true, graceMinutes: 1, ...settings }, ids, options);
  const said = [];
  const poll = async (_, { onPhoneAnswer }) => {
    for (const answer of said) onPhoneAnswer(answer);
    return false;
  };
  night.addPager('bedside', { ...traits, poll }, result);
  night.jumpTo('01:48');
  await night.arm().workUntil('01:50');
  night.remedyJobs = ({ id }) => [{ type: 'answer-sent', id, obstacle: null }];
  night.messages = (kind) => night.sent.filter((sent) => sent.pager === 'bedside' && sent.kind === kind);
  night.say = (choice, fields = {}) => {
    const { code } = night.sent.findLast(({ offer }) => offer).offer;
    said.push({ messageId: String(said.length), code, choice, text: '', from: 'owner', ...fields });
    return night.until(night.now + 30_000);
  };
  return night;
}

async function pageFor(traits, command, settings) {
  const night = await withPhone(traits, settings);
  night.ask('shop', command);
  await night.until('01:51');
  return night;
}

it('a looping run is stopped from the phone, whose confirmation offers to continue it', async () => {
  const night = await withPhone(TELEGRAM, { stallMinutes: 5 });
  answerEffects(night);
  while (night.messages('page').length === 0) {
    night.write('shop', record.step(night.now, undefined, 'Refused', { isError: true }));
    await night.until(night.now + 60_000);
  }
  expect(night.messages('page')).toMatchObject([{ offer: { choices: ['stop'] } }]);
  await night.say('stop');
  expect(night.messages('answer')).toMatchObject([
    { reason: 'shop was told to stop from bedside.', offer: { choices: ['continue'] } },
  ]);
  await night.say('continue');
  expect(night.remedyEffects.map(({ type }) => type)).toEqual(['stop-run', 'release-run']);
});

describe('a page', () => {
  it("tells a looping run's latest steps, masked, and only to a pager with details", async () => {
    const night = await withPhone(NTFY, { stallMinutes: 5 });
    while (night.messages('page').length === 0) {
      night.write('shop', record.step(night.now, 'TOKEN=abc make deploy', 'Refused', { isError: true }));
      await night.until(night.now + 60_000);
    }
    expect(night.sent.map(({ pager, details }) => [pager, details])).toEqual([
      ['phone', undefined],
      ['bedside', expect.stringMatching(/^shop last did:\n.*Bash failed: TOKEN=\[masked] make deploy \(\d times\)$/s)],
    ]);
    expect(JSON.stringify([night.disk.state, night.log])).not.toContain('make deploy');
  });

  it('carries the command only to a pager with details, and the state never does', async () => {
    const night = await pageFor(TELEGRAM, 'rm -r build');
    expect(night.sent.map(({ pager, details, offer }) => [pager, details, offer?.choices])).toEqual([
      ['phone', undefined, undefined],
      ['bedside', 'shop asks to run Bash\nFolder: /work/shop\n\nrm -r build', ['allow', 'deny']],
    ]);
    await night.say('reply', { text: 'yes' });
    expect(JSON.stringify([night.disk.state, night.log])).not.toContain('rm -r');
  });

  it.each([
    ['on ntfy', NTFY, 'rm -r build', {}],
    ['without mayAllow', TELEGRAM, 'rm -r build', { mayAllow: false }],
    ['without details', { choices: TELEGRAM.choices }, 'rm -r build', {}],
    ['beside a command that was cut', TELEGRAM, `echo ${'x'.repeat(2800)}; rm -r ~`, {}],
    ['beside a masked secret', TELEGRAM, 'TOKEN="$(rm -r ~)" make', {}],
  ])('offers no Allow %s, and a forged one does nothing', async (_, traits, command, settings) => {
    const night = await pageFor(traits, command, settings);
    expect(night.messages('page')).toMatchObject([{ offer: { choices: ['deny'] } }]);
    expect(night.messages('page')[0].details).not.toContain('~');
    await night.say('allow');
    expect([night.remedyEffects, night.events.at(-1)]).toMatchObject([[], { event: 'answer', status: 'refused' }]);
  });

  it('shows a character that would hide or reorder part of the command', async () => {
    const night = await pageFor(TELEGRAM, 'ls \u202e\r; rm x');
    expect(night.messages('page')[0].details).toContain('ls \\u{202e}\\u{d}; rm x');
  });

  it('offers Continue on ntfy for a turn that paused, and not for a question', async () => {
    const choicesAfter = async (words) => {
      const night = await withPhone(NTFY);
      night.finish('shop', words);
      await night.until('01:52');
      return night.messages('page').map(({ offer, details }) => [offer?.choices, details.endsWith(words)]);
    };
    expect(await choicesAfter("Next I'll run the tests.")).toEqual([[['continue'], true]]);
    expect(await choicesAfter('Shall I push to main?')).toEqual([[undefined, true]]);
  });
});

describe('what a page offers', () => {
  async function pageAfter(traits, trouble, ids = undefined) {
    const night = await withPhone(traits, {}, ids);
    trouble(night);
    await night.until('01:52');
    return [night.messages('page')[0], night];
  }
  const askWith = (options) => (night) => night.ask('shop', 'Which?', { kind: 'question', options });

  it("comes with the command's folder and the agent's reason, masked and on one line each", async () => {
    const about = { cwd: '/srv/a\nb', reason: 'Uses TOKEN=abc\nFolder: /tmp' };
    const [{ details }] = await pageAfter(TELEGRAM, (night) => night.ask('shop', 'make', about));
    expect(details).toBe(
      'shop asks to run Bash\nFolder: /srv/a\\nb\nIts reason: Uses TOKEN=[masked] Folder: /tmp\n\nmake',
    );
  });

  it('is a button for each option, which gives the agent its own words, however they were shown', async () => {
    const [{ offer }, night] = await pageAfter(TELEGRAM, askWith(['SQLite', 'Use TOKEN=abc']));
    expect(offer.options).toEqual(['SQLite', 'Use TOKEN=[masked]']);
    await night.say('reply', { option: 2 });
    await night.say('reply', { option: 1 });
    expect(night.remedyEffects).toMatchObject([{ answer: { choice: 'reply', text: 'Use TOKEN=abc' } }]);
    expect(JSON.stringify([night.disk.state, night.log])).not.toContain('SQLite');
  });

  it.each([
    ['without details', { choices: TELEGRAM.choices }, ['SQLite']],
    ['on ntfy', NTFY, ['SQLite']],
    ['if one hides a character', TELEGRAM, ['SQLite', 'a\u202eb']],
  ])('is no option %s', async (_, traits, options) => {
    const [{ offer }] = await pageAfter(traits, askWith(options));
    expect(offer).toEqual({ code: expect.any(String), choices: expect.arrayContaining(['deny']) });
  });

  it('is for the run that asks, and not for one that failed before it', async () => {
    const trouble = (night) => [night.fail('blog'), night.ask('shop'), night.fail('site')];
    const [{ details }] = await pageAfter(TELEGRAM, trouble, ['blog', 'shop', 'site']);
    expect(details).toMatch(/^shop asks/);
  });

  it('is nothing for a run that cannot be reached, and it says what to do instead', async () => {
    const [page] = await pageAfter(TELEGRAM, (night) => {
      night.finish('shop', "Next I'll run the tests.");
      night.session('shop').whyUnreachable = 'it does not run in tmux';
    });
    expect([page.offer, page.details]).toEqual([
      undefined,
      expect.stringMatching(/run the tests\.\n\nContinue shop in its own terminal\..*: it does not run in tmux\.$/),
    ]);
  });

  it('is no Stop where that cannot take', async () => {
    const night = await withPhone(TELEGRAM, { stallMinutes: 5 });
    night.session('shop').whyUnstoppable = 'it has no hooks';
    while (night.messages('page').length === 0) {
      night.write('shop', record.step(night.now, undefined, 'Refused', { isError: true }));
      await night.until(night.now + 60_000);
    }
    const [{ offer, details }] = night.messages('page');
    expect([offer, details]).toEqual([undefined, expect.stringMatching(/Stop shop in its own terminal.*no hooks/)]);
  });

  it('is nothing behind a link that is lost', async () => {
    const trouble = (night) => {
      night.links.box = 'up';
      night.fail('box:shop');
    };
    const [first, night] = await pageAfter(TELEGRAM, trouble, ['box:shop']);
    night.links.box = 'lost';
    await night.until('02:22');
    const { offer, details } = night.messages('page').at(-1);
    expect([first.offer.choices, offer, details]).toEqual([
      ['continue', 'reply'],
      undefined,
      expect.stringContaining('the link to its machine is lost'),
    ]);
  });
});

describe("a phone's answer", () => {
  it.each(['tray', 'check'])(
    'is heard by the %s after an acknowledgement, used once and confirmed once',
    async (role) => {
      const night = await withPhone(TELEGRAM, {}, ['shop'], { role });
      night.ask('shop');
      await night.until('01:51');
      await night.acknowledge();
      await night.say('allow');
      night.leaveDialog('shop');
      await night.restart().workUntil('01:54');
      expect(night.remedyEffects).toMatchObject([{ answer: { choice: 'allow' } }]);
      expect(night.messages('answer')).toMatchObject([
        { reason: expect.stringMatching(/^shop was allowed from bedside/) },
      ]);
    },
  );

  it('that is late is told so, and does not reach the next request', async () => {
    const night = await pageFor(TELEGRAM, 'rm -r build');
    night.leaveDialog('shop');
    night.ask('shop', 'rm -r ~');
    await night.say('allow');
    expect([night.remedyEffects, night.messages('answer')]).toMatchObject([
      [],
      [{ reason: expect.stringContaining('too late') }],
    ]);
  });

  it.each([
    ['a stranger', { from: 'stranger' }],
    ['a code that was never offered', { from: 'recipient', code: '00000000' }],
  ])('from %s is logged, and gets no word', async (_, fields) => {
    const night = await pageFor(TELEGRAM, 'rm -r build');
    await night.say('deny', fields);
    const logged = night.events.filter(({ event }) => event === 'answer');
    expect([night.remedyEffects, night.messages('answer'), logged]).toMatchObject([[], [], [{ status: 'refused' }]]);
  });

  it("cannot spend the pager's quota by being pressed again and again", async () => {
    const night = await pageFor(NTFY, 'rm -r build');
    for (let press = 0; press < 8; press++) await night.say('deny', { from: 'recipient' });
    expect([night.remedyEffects.length, night.messages('answer').length]).toEqual([1, 5]);
  });

  it("is confirmed with the next run's request", async () => {
    const night = await withPhone(TELEGRAM, {}, ['shop', 'blog']);
    night.ask('shop', 'rm a');
    night.ask('blog', 'rm b');
    await night.until('01:51');
    await night.say('deny');
    await night.say('allow');
    const shown = [night.messages('page')[0], night.messages('answer')[0]].map(({ details }) => details.slice(0, 4));
    expect(night.remedyEffects.map(({ sessionId, answer }) => [sessionId, answer.choice])).toEqual([
      [shown[0], 'deny'],
      [shown[1], 'allow'],
    ]);
    expect(shown.toSorted()).toEqual(['blog', 'shop']);
  });
});

describe("a message's receipt", () => {
  /** Each message takes `afterMs` to send, and its receipt is its kind and the run that it shows. */
  const withSlowPhone = (afterMs, settings) =>
    withPhone(TELEGRAM, settings, ['shop', 'blog'], {
      result: ({ kind, details = '' }) => ({ status: 'delivered', afterMs, receipt: `${kind} ${details.slice(0, 4)}` }),
    });
  const offersOf = (night) =>
    Object.fromEntries(
      JSON.parse(night.disk.state).offers.map(({ sessionId, sendIds, receipts }) => [
        sessionId,
        [sendIds.length, ...receipts],
      ]),
    );

  it('is awaited while its page is on its way, and no longer', async () => {
    const night = await withSlowPhone(20_000);
    night.ask('shop');
    await night.until('01:51');
    expect(offersOf(night)).toEqual({ shop: [1] });
    await night.until('01:52');
    expect(offersOf(night)).toEqual({ shop: [0, 'page shop'] });
  });

  it('is kept for each of a confirmation and a page that carry one request at once', async () => {
    const night = await withSlowPhone(90_000);
    night.ask('shop');
    await night.until('01:53');
    night.ask('blog');
    await night.until('01:54');
    await night.say('deny', { code: night.messages('page')[0].offer.code });
    expect(offersOf(night).blog).toEqual([2]);
    night.leaveDialog('shop');
    await night.until('01:57');
    expect(offersOf(night).blog).toEqual([0, 'page blog', 'answer blog']);
  });

  it('goes to the request that a page shows, when its first try showed another and was cut off', async () => {
    const night = await withSlowPhone(20_000);
    night.ask('shop');
    night.ask('blog');
    await night.until('01:51');
    const [first] = Object.keys(offersOf(night));
    const second = first === 'shop' ? 'blog' : 'shop';
    night.leaveDialog(first);
    await night.restart().until('01:53');
    expect(offersOf(night)).toEqual({ [first]: [0], [second]: [0, `page ${second}`] });
  });
});
