import { describe, expect, it } from 'vitest';
import { headlineOf, planSentences, rowsOf, trayRunLines } from '../../main/desktop/wording.ts';
import { working } from '../support/short-night.ts';
import { armedNight, failedAt0150, workedUntil } from '../support/timeline.ts';

const linesOf = ({ look }, snapshot = look.snapshot) =>
  trayRunLines({ snapshot, rows: rowsOf(snapshot, look.decision) });
const planOf = ({ look: { snapshot, decision } }) => planSentences(snapshot, decision, snapshot.pagers, false);
const changing = (snapshot, name, fields) => ({
  ...snapshot,
  runs: snapshot.runs.map((run) => (run.name === name ? { ...run, ...fields } : run)),
});

describe("the tray's lines", () => {
  it('have each run once, those in trouble first', async () => {
    const night = await workedUntil('01:50', {}, ['shop', 'blog', 'docs']);
    night.fail('shop');
    night.finish('docs', 'WATCHDOG: DONE');
    await night.workUntil('01:52');
    expect(linesOf(night, changing(night.snapshot, 'blog', { sessionCount: 200 }))).toEqual([
      'shop: API overloaded since 01:50',
      'blog: working · 200 sessions',
      'docs: finished at 01:50',
    ]);
  });

  it('name the agent only where there are several', async () => {
    const night = await failedAt0150({}, ['shop', 'blog']);
    await night.workUntil('01:56');
    const snapshot = changing(night.snapshot, 'shop', { agent: 'codex', agentName: 'Codex' });
    expect([headlineOf(snapshot), ...linesOf(night, snapshot)]).toEqual([
      'Codex has stopped',
      'shop: API overloaded since 01:50 · Codex',
      'blog: working · Claude',
    ]);
  });

  it('do not call a loop finished or exited while its next session may come', async () => {
    const night = armedNight({}, []);
    for (const time of ['22:02', '22:04', '22:06']) {
      night.headless('ralph', working('Done. All tests pass.'));
      await night.until(time);
    }
    expect(linesOf(night)).toEqual(['ralph: between two sessions · 3 sessions']);
    await night.until('22:30');
    expect(linesOf(night)).toEqual([expect.stringContaining('its loop stopped')]);
  });

  it('count the runs that do not fit', async () => {
    const night = await armedNight({}, [...'abcdefghijk']).pass();
    expect(linesOf(night).slice(8)).toEqual(['and 3 more']);
  });
});

it('the plan follows the ladder and the settings', async () => {
  const night = armedNight({ graceMinutes: 10, maxPagesPerIncident: 2 });
  await night.addPager('pavlok', { shocks: true, afterMinutes: 3 }).pass();
  expect(planOf(night)).toEqual([
    'A run that stops has 10 min to recover.',
    'Then, between 00:00 and 08:00 (UTC), you are paged: popup and phone at once, wristband 3 min later.',
    'Unless you answer, that comes again every 30 min, 1 more time at most.',
  ]);
  night.spent.usd = 3;
  await night.arm({ watchNow: true, budgetUsd: 20 }).workUntil('22:02');
  expect(planOf(night)).toMatchObject({
    1: expect.stringMatching(/^Then you are paged/),
    3: 'You are also paged once if the mission spends over $20.00. So far it has spent about $3.00.',
  });
});
