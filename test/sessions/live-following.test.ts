import fs from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { claudeReader } from '../../main/sessions/claude/reader.ts';
import { readerFor } from '../../main/sessions/readers.ts';
import { SessionTracker } from '../../main/sessions/tracker.ts';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';

function track(home, onChange, { readers, roots = ['.claude/projects'] } = {}) {
  const tracker = new SessionTracker((location) => readerFor(location, readers), onChange);
  onTestFinished(() => tracker.close());
  const scope = {
    roots: roots.map((root) => home.path(root)),
    horizon: ago(24 * 60),
    ignoredFolder: '/judge',
    countsProcesses: false,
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

  it("reads another agent's root with that agent's reader", async () => {
    const other = {
      ...claudeReader,
      claims: (location) => location.includes('.other'),
      identify: (name) => (name.endsWith('.log') ? { id: name.slice(0, -4), isSubagent: false } : null),
      parseRecord: ({ when }) => claudeReader.parseRecord(record.apiError(when)),
    };
    const [home, now] = [new Home(), Date.now()];
    home.append('ours', [record.step(now - 2000)]);
    home.write('.other/projects/shop/theirs.log', record.lines({ when: now - 1000 }));
    const look = track(home, undefined, { readers: [other], roots: ['.claude/projects', '.other/projects'] });
    const found = (await look(now)).map(({ id, activity }) => [id, activity.progressAt, activity.failure?.at]);
    expect(found.sort()).toEqual([
      ['ours', now - 2000, undefined],
      ['theirs', null, now - 1000],
    ]);
  });

  it("leaves out the judge's own sessions", async () => {
    const home = new Home();
    home.append('verdict', [record.step(ago(1))], '/judge');
    expect(await track(home)(Date.now())).toEqual([]);
  });
});
