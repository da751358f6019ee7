import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { preferencesSchema } from '../../main/contract.ts';
import { DriftNotes } from '../../main/remedies/drift-notes.ts';
import { readNights } from '../../main/report/history.ts';
import { ConfigFile } from '../../main/storage/config.ts';
import { MarkerFile } from '../../main/storage/marker.ts';
import { StateStore } from '../../main/storage/state-store.ts';
import { Home, ROOT } from '../support/home.ts';
import { at, Night } from '../support/night.ts';
import * as record from '../support/records.ts';

// Every later release must open these whole. Never edit a fixture: add a folder for a new format.

describe('the files of format 1', () => {
  const text = (name) => fs.readFileSync(path.join(ROOT, 'test/fixtures/format-1', name), 'utf8');
  const json = (name) => JSON.parse(text(name));
  function laid(name, as = `.claude-watchdog/${name}`) {
    const home = new Home();
    home.write(as, text(name));
    return home;
  }

  it('config', () => {
    expect(new ConfigFile(laid('config.json').places).read()).toMatchObject({
      settings: json('config.json'),
      problems: [],
    });
  });

  it('marker', () => {
    const home = laid('overnight-mission.marker.json', 'marker.json');
    const { mission, startedUtc, expiresUtc, spec, ...options } = json('overnight-mission.marker.json');
    expect(new MarkerFile(home.places).read(home.path('marker.json'))).toMatchObject({
      marker: {
        name: mission,
        startedAt: Date.parse(startedUtc),
        expiresAt: Date.parse(expiresUtc),
        spec: path.resolve(spec),
        ...options,
      },
      problems: [],
    });
  });

  it('state, whose incident goes on where it was', async () => {
    expect(new StateStore(laid('state.json').places).load({ repair: false })).toMatchObject({
      state: json('state.json'),
      problems: [],
    });
    const night = new Night()
      .addPager('phone')
      .arm()
      .write('shop', record.step(at('01:50')), record.apiError(at('01:50')));
    Object.assign(night, { now: at('02:31'), disk: { state: text('state.json') } });
    expect([(await night.until('05:00')).pages(), night.snapshot.shocksLeft]).toEqual([['02:55'], 1]);
  });

  it('log', async () => {
    expect(await readNights(laid('watchdog.log.jsonl').places.home, Date.now())).toMatchObject([
      {
        name: 'Clear the board',
        ending: 'finished',
        pages: 2,
        workedMinutes: 933,
        lostMinutes: 137,
        lanes: [{}, {}],
        gaps: [{}],
      },
    ]);
  });

  it('drift notes', () => {
    const notes = new DriftNotes(laid('notes.md', '.claude/watchdog/s.md').places, 's');
    const [summary] = notes.summaries();
    expect(notes.add([{ kind: 'ignored-error', severity: 'severe', turn: { id: 'm2' }, summary }], ['m1'], 0)).toEqual(
      [],
    );
  });

  it('preferences', () => {
    expect(preferencesSchema.partial().parse(json('preferences.json'))).toEqual(json('preferences.json'));
  });
});
