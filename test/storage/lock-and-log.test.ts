import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { Lock } from '../../main/storage/lock.ts';
import { Log } from '../../main/storage/log.ts';
import { ago, Home } from '../support/home.ts';

describe('the lock', () => {
  function two() {
    const home = new Home();
    const [first, second] = [new Lock(home.places, 'tray'), new Lock(home.places, 'check')];
    expect([first.claim(), first.claim(), second.claim()]).toEqual(['taken', 'held', 'elsewhere']);
    const silentFor = (seconds) =>
      fs.utimesSync(path.join(home.places.home, 'lock/1.json'), new Date(), new Date(ago(seconds / 60)));
    return { home, first, second, silentFor };
  }

  it('passes on once released', () => {
    const { first, second } = two();
    first.release();
    expect([second.holder(), second.claim(), second.holder().role]).toEqual([null, 'taken', 'check']);
  });

  it('is taken from a holder frozen for 90 seconds, which can tell, even after the taker has gone', () => {
    const { first, second, silentFor } = two();
    silentFor(80);
    expect(second.claim()).toBe('elsewhere');
    silentFor(91);
    expect([second.claim(), first.isHeld()]).toEqual(['taken', false]);
    second.release();
    expect([first.isHeld(), first.claim()]).toEqual([false, 'taken']);
  });

  it('still keeps two engines apart when the folder cannot be written', () => {
    const home = new Home();
    home.write(home.places.home, 'a file where the folder belongs');
    expect([new Lock(home.places, 'tray').claim(), new Lock(home.places, 'check').claim()]).toEqual([
      'taken',
      'elsewhere',
    ]);
  });
});

describe('the log', () => {
  const LINE = { timeUtc: '2026-06-11T02:00:00.000Z', outcome: 'healthy', reason: 'fine', by: 'check' };

  it('starts a new line after a torn one', () => {
    const home = new Home();
    const file = home.write('.claude-watchdog/watchdog.log.jsonl', '{"half');
    new Log(home.places.home).append(LINE);
    expect(home.read(file)).toBe(`{"half\n${JSON.stringify(LINE)}\n`);
  });

  it('rotates, and deletes only what is both old and far back', () => {
    const home = new Home();
    const log = new Log(home.places.home);
    const ages = [60, 5, ...Array(10).fill(50)];
    const rotated = ages.map((days, index) => {
      const file = home.write(`.claude-watchdog/watchdog.log.${1_700_000_000_000 + index}.jsonl`, '');
      fs.utimesSync(file, new Date(), new Date(ago(days * 24 * 60)));
      return file;
    });
    home.write('.claude-watchdog/watchdog.log.jsonl', '\n'.repeat(1024 * 1024));
    log.append(LINE);
    expect(home.log()).toEqual([LINE]);
    expect(rotated.map((file) => fs.existsSync(file))).toEqual([false, true, false, ...Array(9).fill(true)]);
  });
});
