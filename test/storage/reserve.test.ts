import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { emptyState } from '../../main/core/model/state.ts';
import { StateReserve } from '../../main/storage/state-reserve.ts';
import { StateStore } from '../../main/storage/state-store.ts';
import { Home } from '../support/home.ts';

const stateOf = (revision) => ({ ...emptyState(), revision });

/** Revision 1 is in state.json, and 2 to 4 went to the reserve. */
function afterFullDisk() {
  const { places } = new Home();
  new StateStore(places).save(stateOf(1));
  for (const revision of [2, 3, 4]) new StateReserve(places, 1e6).save(stateOf(revision));
  const loaded = () => new StateStore(places).load({ repair: true });
  return { places, loaded, slot: (index) => path.join(places.home, 'reserve', `state.${index}`) };
}

it('a slot that a crash tore gives way to the state before it', () => {
  const { loaded, slot } = afterFullDisk();
  expect(loaded().state.revision).toBe(4);
  fs.writeFileSync(slot(0), fs.readFileSync(slot(0)).fill(7, 30, 40));
  expect(loaded()).toMatchObject({ state: { revision: 3 }, problems: [] });
});

it('an ordinary save blanks the slots, so that an old state cannot come back', () => {
  const { places, loaded, slot } = afterFullDisk();
  new StateStore(places).save(stateOf(5));
  fs.rmSync(path.join(places.home, 'state.json'));
  expect([loaded().state, fs.statSync(slot(0)).size]).toEqual([null, 48 * 1024]);
});

it('the slots grow with the state', () => {
  const { places, slot } = afterFullDisk();
  new StateStore(places).save({ ...stateOf(5), shocks: Array(20_000).fill(1) });
  expect(fs.statSync(slot(1)).size).toBeGreaterThanOrEqual(fs.statSync(path.join(places.home, 'state.json')).size);
});
