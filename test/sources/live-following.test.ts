import fs from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { claude } from '../../main/agents/claude/agent.ts';
import { SessionTracker } from '../../main/sources/files/tracker.ts';
import { ago, Home, until } from '../support/home.ts';
import { quill } from '../support/quill.ts';
import * as record from '../support/records.ts';

function track(home, onChange, root = { path: home.path('.claude/projects'), agent: claude }) {
  const tracker = new SessionTracker(onChange);
  onTestFinished(() => tracker.close());
  const scope = {
    roots: [{ ...root, places: home.places }],
    horizon: ago(24 * 60),
    ignoredFolder: '/judge',
    isArmed: false,
  };
  return async (now) => (await tracker.look(scope, now)).sessions;
}

function withOldSession() {
  const home = new Home();
  const month = new Date(ago(30 * 24 * 60));
  fs.utimesSync(home.append('old', [record.finish(+month)]), month, month);
  return home;
}

describe('a running tracker', () => {
  // The clock stands still, so that no poll or sweep can do the events' work.
  it.each([
    ['a session resumed after a month', 'old'],
    ['the first session of a new folder', 'new'],
  ])('hears of %s', async (_, id) => {
    const home = withOldSession();
    const [look, now] = [track(home, () => {}), Date.now()];
    expect(await look(now)).toEqual([]);
    home.append(id, [record.step(now - 1000)]);
    const [session] = await until(async () => (await look(now)).length > 0 && look(now));
    expect(session).toMatchObject({ id, activity: { progressAt: now - 1000 } });
  });

  it('finds by its sweep what a folder without events holds', async () => {
    const home = withOldSession();
    const [look, now] = [track(home, undefined), Date.now()];
    await look(now);
    home.append('old', [record.step(now - 1000)]);
    expect(await look(now + 1000)).toEqual([]);
    let later = now;
    const found = await until(async () => {
      later += 20_000;
      return (await look(later))[0];
    });
    expect(found.activity.progressAt).toBe(now - 1000);
  });

  it('hears of a session in dated folders that did not exist', async () => {
    const home = new Home();
    fs.mkdirSync(home.path('.quill/days'), { recursive: true });
    const [look, now] = [track(home, () => {}, { path: home.path('.quill/days'), agent: quill }), Date.now()];
    expect(await look(now)).toEqual([]);
    home.write(
      '.quill/days/2026/06/10/1.log',
      record.lines({ thread: 'q', folder: '/work/q' }, { at: now, said: 'Hi' }),
    );
    const [session] = await until(async () => (await look(now)).length > 0 && look(now));
    expect(session).toMatchObject({ id: 'q', cwd: '/work/q', agent: { name: 'Quill' } });
  });

  it("leaves out the judge's own sessions", async () => {
    const home = new Home();
    home.append('verdict', [record.step(ago(1))], '/judge');
    expect(await track(home)(Date.now())).toEqual([]);
  });
});
