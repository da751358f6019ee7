import { describe, expect, it } from 'vitest';
import { readStops } from '../../main/storage/control-files.ts';
import { spool } from '../../main/storage/hook-files.ts';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';

function atWork({ hasHooks }) {
  const home = new Home().configure({}).arm(1);
  home.append('shop', [record.step(ago(0.2)), record.call(ago(0.1), 'call')]);
  home.register('shop', { status: 'busy' });
  if (hasHooks) spool(home.places.home, 'shop', { event: 'PostToolUse', at: ago(0.2) });
  home.stops = () => [...readStops(home.places.home).values()];
  return home;
}

describe('stop', () => {
  it('leaves an order that follows the mission, and shows the run as stopped', async () => {
    const home = atWork({ hasHooks: true });
    expect(await home.cli('stop', 'shop')).toMatchObject({ code: 0, out: expect.stringContaining('answer shop') });
    expect((await home.cli('status')).out).toMatch(/shop: stopped at .*, as you asked.*\n.*answer shop/);
    expect((await home.cli('report')).out).toContain('stopped by Session Watchdog');

    await home.cli('arm', '--hours', '30');
    await home.cli('check');
    expect(home.stops()).toMatchObject([{ until: Date.parse((await home.json('status')).mission.expiresUtc) }]);
    await home.cli('disarm');
    expect(home.stops()).toEqual([]);
  });

  it('says why a run cannot be stopped', async () => {
    expect(await atWork({ hasHooks: false }).cli('stop', 'shop')).toMatchObject({
      code: 1,
      err: expect.stringMatching(/shop could not be stopped: .*hooks install/),
    });
  });

  it('is refused to an agent', async () => {
    const home = atWork({ hasHooks: true });
    home.env.CLAUDE_CODE_SESSION_ID = 'blog';
    expect([(await home.cli('stop', 'shop')).code, home.stops()]).toEqual([1, []]);
  });
});
