import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { makeHomePrivate } from '../../main/storage/places.ts';
import { Home } from '../support/home.ts';

const modeOf = (folder) => fs.statSync(folder).mode & 0o7777;

describe.skipIf(process.platform === 'win32')('the data folder', () => {
  it.each(['check', 'hooks install'])('is made private by %s', async (command) => {
    const home = new Home();
    await home.cli(...command.split(' '));
    expect(modeOf(home.places.home)).toBe(0o700);
  });

  it.each([
    ['is tightened', 0o755, 0o700],
    ['is left alone if it is one that all users share', 0o1777, 0o1777],
  ])('%s', (_, before, after) => {
    const { places } = new Home().configure();
    fs.chmodSync(places.home, before);
    makeHomePrivate(places);
    expect(modeOf(places.home)).toBe(after);
  });
});
