import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../main/core/time.ts';
import { at, Night } from '../support/night.ts';
import * as record from '../support/records.ts';
import { armedNight, resume, stop, work } from '../support/timeline.ts';

const roles = (night) => Object.fromEntries(night.snapshot.sessions.map(({ id, role }) => [id, role]));

describe("a mission's sessions", () => {
  it('are those alive at arming and those prompted since', async () => {
    const night = new Night().addPager('phone').client('alive', {});
    night.write('dead', record.call(at('21:00'), 'a')).client('dead', { liveness: 'dead' });
    await night.arm().until('22:05');
    await night.client('opened', {}).write('new', record.prompt(night.now)).pass();
    expect(roles(night)).toEqual({ alive: 'watched', dead: 'outside', opened: 'outside', new: 'watched' });
  });

  it('include one that failed and died between arming and the first look', async () => {
    const night = new Night()
      .addPager('phone')
      .write('shop', record.step(at('21:59')))
      .arm({ watchNow: true });
    night.write('shop', record.apiError(at('22:03'))).client('shop', { liveness: 'dead' });
    night.now = at('22:05');
    expect((await work(night, '22:15', ['blog'])).pages()).toEqual(['22:08']);
  });

  it('are narrowed by folder or by id', async () => {
    const night = armedNight({}, ['shop', 'shop2', 'blog']);
    night.session('api', '/work/shop/api');
    await night
      .write('api', record.prompt(night.now))
      .arm({ projects: ['/work/shop/'], sessions: ['blog'] })
      .pass();
    expect(roles(night)).toEqual({ shop: 'watched', api: 'watched', shop2: 'outside', blog: 'watched' });
  });

  it('can be left out, and taken back', async () => {
    const night = await work(armedNight({}, ['shop', 'blog']), '01:00', ['shop', 'blog']);
    await stop(night, 'blog', record.apiError(night.now)).order({
      type: 'leave-out',
      sessionId: 'blog',
      leftOut: true,
    });
    expect((await work(night, '02:00')).pages()).toEqual([]);
    expect((await night.order({ type: 'leave-out', sessionId: 'blog', leftOut: false })).pages()).toEqual(['02:00']);
  });

  it('get a notice and their grace if already at fault when armed', async () => {
    const night = new Night()
      .addPager('phone')
      .client('shop', {})
      .write('shop', record.apiError(at('21:00')));
    await night.arm({ watchNow: true }).until('22:10');
    expect([night.notices, night.pages()]).toEqual([['22:00 shop: API overloaded since 21:00'], ['22:05']]);
  });
});

describe('done', () => {
  const FOUR = ['a', 'b', 'c', 'd'];

  it('from one of four agents leaves the others watched', async () => {
    const night = await work(armedNight({}, FOUR), '01:00', FOUR);
    await night.order({ type: 'done', sessionId: 'a' });
    await work(stop(night, 'b', record.apiError(night.now)), '01:30', ['c', 'd']);
    expect(night.sent.map(({ reason }) => reason)).toEqual(['b: API overloaded since 01:00']);
  });

  it('from all that worked disarms, with a notice', async () => {
    const night = await work(armedNight({}, ['a', 'b']).client('unused', {}), '01:00', ['a', 'b']);
    await night.order({ type: 'done', sessionId: 'a' });
    expect(night.snapshot.armed).toBe(true);
    await night.order({ type: 'done', sessionId: 'b' });
    expect([night.marker, night.notices]).toEqual([null, ['01:00 Test night is finished. Disarmed.']]);
  });

  it('lasts until the next prompt', async () => {
    const night = await work(armedNight({}, ['a', 'b']), '01:00', ['a', 'b']);
    await (await night.order({ type: 'done', sessionId: 'a' })).until('01:01');
    expect(roles(await resume(night, 'a').pass()).a).toBe('watched');
  });
});

describe('a successor in the same folder', () => {
  /** A `claude -p` loop that starts a run every minute. */
  function loop(night, records) {
    return (now) => {
      night.session(`run${now}`, '/work/shop');
      night.write(`run${now}`, record.prompt(now, 'go', 'sdk'), records(now + 1), record.closing());
    };
  }

  it('inherits the fault: a failing loop is one fault, on time', async () => {
    const night = await work(armedNight(), '01:50');
    night.write('shop', record.apiError(night.now)).client('shop', { liveness: 'dead' });
    await night.until('04:30', { step: MINUTE, each: loop(night, record.apiError) });
    expect(night.pages()).toEqual(['01:55', '02:25', '02:55']);
    expect(night.snapshot.faults).toHaveLength(1);
  });

  it('ends the fault with its progress', async () => {
    const night = await work(armedNight(), '01:50');
    await night.client('shop', { liveness: 'dead' }).until('01:52');
    await night.until('03:00', { step: MINUTE, each: loop(night, record.finish) });
    expect([night.pages(), roles(night).shop]).toEqual([[], 'superseded']);
  });

  it('takes the place of one session only', async () => {
    const night = armedNight({}, []);
    for (const id of ['a', 'b']) night.session(id, '/work/shop');
    await work(night.client('a', { status: 'busy' }).client('b', { status: 'busy' }), '01:50', ['a', 'b']);
    await night.client('a', { liveness: 'dead' }).client('b', { liveness: 'dead' }).until('01:51');
    night.session('c', '/work/shop');
    expect((await work(night, '02:00', ['c'])).pages()).toEqual(['01:55']);
  });

  it('is not a session that was there all along', async () => {
    const night = armedNight();
    night.session('twin', '/work/shop');
    await work(night, '01:50', ['shop', 'twin']);
    expect((await work(night.client('shop', { liveness: 'dead' }), '02:00', ['twin'])).pages()).toEqual(['01:55']);
  });

  it('is not one that started while the other was still alive', async () => {
    const night = await work(armedNight(), '01:00');
    await night.write('shop', record.call(night.now, 'a')).until('01:02');
    night.session('twin', '/work/shop');
    await work(night, '01:10', ['twin']);
    expect((await work(night.client('shop', { liveness: 'dead' }), '01:20', ['twin'])).pages()).toEqual(['01:15']);
  });

  it('is watched even if the other had been left out', async () => {
    const night = await armedNight().order({ type: 'leave-out', sessionId: 'shop', leftOut: true });
    await night.client('shop', { liveness: 'dead' }).until('22:05');
    night.session('next', '/work/shop');
    await work(night, '01:50', ['next']);
    expect((await stop(night, 'next', record.apiError(night.now)).until('02:00')).pages()).toEqual(['01:55']);
  });

  it('by --resume alone does not mend a crash', async () => {
    const night = await work(armedNight(), '01:50');
    await night.client('shop', { liveness: 'dead' }).until('01:51');
    await night.client('shop', { liveness: 'alive', status: 'idle', startedAt: night.now }).until('02:00');
    expect(night.sent.map(({ reason }) => reason)).toEqual(['shop: restarted mid-turn and not continued']);
  });
});
