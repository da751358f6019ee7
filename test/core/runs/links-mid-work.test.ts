import { describe, expect, it } from 'vitest';
import { clock } from '../../support/night.ts';
import * as record from '../../support/records.ts';
import { answerEffects, effectTimes } from '../../support/remedy-effects.ts';
import { armedAt0100, every, wait, working } from '../../support/short-night.ts';

function link(night, state, until) {
  night.links.box = state;
  return wait(night, until);
}

/** It is 01:10, and a session on box has worked since arming. */
function sessionThere(settings = {}) {
  const night = armedAt0100(settings, ['box:shop']);
  night.links.box = 'up';
  return night.workUntil('01:10');
}

/** It is 01:10, and a loop on box has just ended a round with these words. */
function loopThere(lastWords, { isWrapped = true, ...settings } = {}) {
  const night = armedAt0100(settings, []);
  night.links.box = 'up';
  const place = { hostId: 'box', host: 'box', cwd: '/work/shop' };
  const names = { id: 'box:command', name: 'loop.sh', lineId: 'box:line', pid: 77 };
  const command = { ...place, ...names, startedAt: night.now, outputAt: null, sessions: [], strangers: [], exit: null };
  if (isWrapped) night.commands.push(command);
  return every(night, 2, '01:10', () => command.sessions.push(night.headless('box:shop', working(lastWords))));
}

describe('a wrapped loop between two rounds', () => {
  it.each(['page-unless-finished', 'notify'])('is unfinished when its link is lost, with %s', async (whenIdle) => {
    const night = await link(await loopThere('WATCHDOG: DONE', { whenIdle }), 'lost', '01:20');
    expect(night.pages()).toEqual(['01:15']);
  });

  it('is still watched after a look that its host was too slow for', async () => {
    const night = await loopThere('WATCHDOG: DONE', { inactivityThresholdMinutes: 30 });
    await link(night, 'connecting', '01:15');
    await link(night, 'up', '01:45');
    expect(night.pages()).toEqual(['01:40']);
  });

  it('is no fault once its command has exited well', async () => {
    const night = await loopThere('WATCHDOG: DONE');
    night.commands[0].exit = { at: night.now, code: 0, signal: null, isByCtrlC: false };
    await link(await night.pass(), 'lost', '01:30');
    expect(night.pages()).toEqual([]);
  });
});

describe("a link's fault", () => {
  it('pages again if the host was mended, worked, and is lost once more', async () => {
    const night = await link(await sessionThere(), 'lost', '01:15');
    await night.acknowledge();
    night.links.box = 'up';
    await night.workUntil('01:20');
    await link(night, 'lost', '01:30');
    expect(night.pages()).toEqual(['01:15', '01:25']);
  });

  it('is one page while the link flaps and nobody attends to it', async () => {
    const night = await link(await sessionThere(), 'lost', '01:15');
    night.links.box = 'up';
    await night.workUntil('01:20');
    await link(night, 'lost', '01:30');
    expect(night.pages()).toEqual(['01:15']);
  });

  it('waits while every run behind it is snoozed', async () => {
    const night = await sessionThere();
    await night.submit({ type: 'snooze-run', sessionId: 'box:shop', minutes: 20 });
    await link(night, 'lost', '01:40');
    expect(night.pages()).toEqual(['01:30']);
  });
});

describe('a host that is back after its loss was acknowledged', () => {
  async function pagesAfter(night, meanwhile = () => {}) {
    await link(night, 'lost', '01:15');
    await night.acknowledge();
    meanwhile();
    await link(night, 'lost', '01:40');
    return (await link(night, 'up', '01:46')).pages();
  }

  it('does not page for the loop that died with it', async () => {
    expect(await pagesAfter(await loopThere('Noted.', { isWrapped: false }))).toEqual(['01:15']);
  });

  it('nor for a client whose death shows only as a stall', async () => {
    const night = await sessionThere();
    expect(await pagesAfter(night, () => night.client('box:shop', { liveness: 'unknown' }))).toEqual(['01:15']);
  });

  it('nor for a run that could not reach its API meanwhile', async () => {
    const night = await sessionThere();
    expect(await pagesAfter(night, () => night.fail('box:shop'))).toEqual(['01:15']);
  });

  it('pages for a run that worked on, and then stalled', async () => {
    const night = await sessionThere();
    expect(await pagesAfter(night, () => night.write('box:shop', record.step(night.now)))).toEqual(['01:15', '01:40']);
  });
});

describe('a stop on another host', () => {
  async function stopped(night) {
    answerEffects(night);
    await night.submit({ type: 'stop', sessionId: night.snapshot.runs[0].sessionId });
    return wait(night, '01:11');
  }

  it('cannot be continued while the link is lost, and so stays in force', async () => {
    const night = await link(await stopped(await sessionThere()), 'lost', '01:30');
    const [{ sessionId, request }] = night.snapshot.runs;
    const answer = { id: 'go', sessionId, requestId: request.id, choice: 'continue', text: '', by: 'test' };
    await night.submit({ type: 'answer', sender: 'owner', ...answer });
    expect(night.look.decision.state).toMatchObject({
      answers: [{ status: 'refused', outcome: expect.stringContaining('link to its machine is lost') }],
      stops: [{ releasedAt: null }],
    });
  });

  it('that holds a round makes the loss of its link no fault', async () => {
    const night = await stopped(await loopThere('Noted.'));
    night.session('box:held', '/work/shop');
    night.write('box:held', { ...record.prompt(night.now, 'Take the next ticket', 'sdk'), entrypoint: 'sdk-cli' });
    night.client('box:held', { isHeadless: true, status: 'busy' });
    night.commands[0].sessions.push('box:held');
    await link(night, 'up', '01:20');
    await link(night, 'lost', '01:40');
    expect([night.pages(), night.snapshot.runs[0].role]).toEqual([[], 'stopped']);
  });

  it('that has not taken leaves its run unfinished', async () => {
    const night = await link(await stopped(await sessionThere()), 'lost', '01:30');
    expect(night.reasons).toEqual([expect.stringMatching(/^box: its link was lost/)]);
  });

  it('is released once the link is back, if the mission ended meanwhile', async () => {
    const night = await stopped(await sessionThere());
    night.finish('box:shop');
    await link(night, 'lost', '01:12');
    await night.disarm();
    await link(night, 'lost', '01:20');
    await link(night, 'up', '01:30');
    expect(effectTimes(night, 'release-run')).toEqual(['01:20']);
  });
});

describe('a remedy that cannot get there', () => {
  /** As the engine does, it fails whatever is meant for a session that is out of sight. */
  function failWhileAway(night) {
    answerEffects(night);
    const { remedyJobs } = night;
    const failures = { way: null, obstacle: 'it is out of sight' };
    night.remedyJobs = (effect) =>
      remedyJobs(effect).map((one) => (night.isLinked(effect.sessionId) ? one : { ...one, ...failures }));
    return night;
  }

  it('is not tried while the link is being made, as a failed nudge pages at once', async () => {
    const night = failWhileAway(
      await sessionThere({ nudge: { enabled: true, retryEveryMinutes: 2, patienceMinutes: 30 } }),
    );
    night.fail('box:shop');
    await link(night, 'up', '01:20');
    await link(night, 'connecting', '01:23');
    await link(night, 'up', '01:41');
    expect(night.pages()).toEqual(['01:40']);
  });

  it('stops a run for the budget once its link is back', async () => {
    const night = failWhileAway(await sessionThere({ budgetUsd: 5, whenRunaway: 'stop' }));
    night.links.box = 'lost';
    night.spent.usd = 6;
    night.start('blog');
    await night.workUntil('01:13', 'blog');
    await link(night, 'up', '01:14');
    const stops = night.remedyEffects.filter(({ type, sessionId }) => type === 'stop-run' && sessionId === 'box:shop');
    expect(stops.map((effect) => clock(effect.at))).toEqual(['01:13']);
  });
});
