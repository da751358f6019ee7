import { MINUTE } from '../../main/base/time.ts';
import { at } from './night.ts';
import * as record from './records.ts';
import { unarmedNight } from './timeline.ts';

/** Armed at 01:00 with these sessions at work. It pages once for a fault, and a check looks once a minute. */
export function armedAt0100(settings = {}, ids = ['shop']) {
  const night = unarmedNight({ maxPagesPerIncident: 1, ...settings }, { start: at('01:00'), role: 'check' }).arm();
  for (const id of ids) night.start(id);
  return night;
}

/** Until `time`, calls `act` every few minutes, and looks every minute. */
export function every(night, minutes, time, act) {
  let round = 0;
  const start = night.now;
  const each = (now) => (now - start) % (minutes * MINUTE) === 0 && act(now, round++);
  return night.until(time, { step: MINUTE, each });
}

export const wait = (night, time) => night.until(time, { step: MINUTE });

/** The records of a session that makes one new step and ends with these words. */
export const working = (lastWords) => (now) => [record.step(now), record.finish(now, lastWords)];
