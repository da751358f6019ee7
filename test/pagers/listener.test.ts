import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../main/base/time.ts';
import { Listener } from '../../main/pagers/listener.ts';

const STAYS_OPEN = () => new Promise(() => {});

/** `answer` is given how it was asked. `requests` has "poll" or "stream", and the second, for each. */
function listening(canHold, answer) {
  const clock = { now: 0 };
  const requests = [];
  const poll = async (_, how) =>
    requests.push(`${how.hold ? 'stream' : 'poll'} ${clock.now / SECOND}`) && answer(how, clock);
  const listener = new Listener({ canHold, poll }, 'now-1', () => clock.now);
  async function run(duration) {
    for (const end = clock.now + duration; clock.now < end; clock.now += SECOND) {
      if (listener.isDue) void listener.listen([]);
      await new Promise(setImmediate);
    }
    return requests;
  }
  return { listener, clock, requests, run };
}

describe('a listener', () => {
  it('holds one stream for as long as it lasts', async () => {
    expect(await listening(true, STAYS_OPEN).run(10 * MINUTE)).toEqual(['stream 0']);
  });

  it('lets a slow poll see an offer that was made while it waited', async () => {
    let seen = null;
    const poll = async (ringing) => {
      await new Promise(setImmediate);
      seen = ringing.offers();
      return false;
    };
    const listener = new Listener({ poll }, 'now-1', () => 0);
    const polled = listener.listen([]);
    listener.answering = { offers: [{ code: 'aaaaaaaa' }] };
    await polled;
    expect(seen).toEqual([{ code: 'aaaaaaaa' }]);
  });

  it('does not hammer a server that closes the stream at once', async () => {
    expect(await listening(true, () => false).run(30 * SECOND)).toEqual(['stream 0', 'stream 12', 'stream 24']);
  });

  it('polls a service without streams every six seconds, also after the clock is set back', async () => {
    const { run, clock } = listening(false, () => false);
    await run(10 * SECOND);
    clock.now -= HOUR;
    expect(await run(SECOND)).toEqual(['poll 0', 'poll 6', 'poll -3590']);
  });

  it('hears by polling, at a bearable pace, where no stream gets through', async () => {
    const { run, listener } = listening(true, ({ hold }) => hold && { status: 'retry', detail: 'HTTP 502' });
    expect(await run(30 * SECOND)).toEqual(['stream 0', 'poll 12', 'stream 24']);
    expect(listener.trouble).toBe(null);
  });

  it.each([
    [{ status: 'retry', detail: 'HTTP 429', retryAfterMs: 4 * MINUTE }, 'poll 240'],
    [{ status: 'failed', detail: 'HTTP 401' }, 'poll 300'],
  ])('waits after %j, and names it', async (failure, next) => {
    const { run, listener } = listening(false, () => failure);
    expect([await run(6 * MINUTE), listener.trouble]).toEqual([['poll 0', next], failure.detail]);
  });

  it('names a service that is slow', async () => {
    const { listener } = listening(false, (_, clock) => {
      clock.now += 8 * SECOND;
      return false;
    });
    await listener.listen([]);
    expect(listener.trouble).toBe('it took 8 s to answer');
  });
});

describe('catching up', () => {
  it('does not trust a silent stream', async () => {
    const { run, listener, requests } = listening(true, ({ hold }) => (hold ? STAYS_OPEN() : true));
    await run(MINUTE);
    expect([await listener.catchUp([]), requests]).toEqual([true, ['stream 0', 'poll 60']]);
  });

  it('does not ask a service again that has just answered', async () => {
    const { run, listener, requests } = listening(false, () => false);
    await run(3 * SECOND);
    expect([await listener.catchUp([]), requests]).toEqual([false, ['poll 0']]);
  });
});
