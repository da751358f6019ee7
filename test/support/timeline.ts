import { MINUTE } from '../../main/core/time.ts';
import { Night } from './night.ts';
import { prompt, step } from './records.ts';

/** Armed at 22:00, with a phone, and these sessions alive and at work. */
export function armedNight(settings = {}, ids = ['shop'], options = {}) {
  const night = new Night(settings, options).addPager('phone', { hears: ['recovered'] });
  for (const id of ids) night.client(id, { status: 'busy' }).write(id, prompt(night.now), step(night.now));
  return night.arm();
}

/** These sessions make progress every minute until `time`. */
export function work(night, time, ids = ['shop']) {
  const each = (now) => {
    for (const id of ids) night.write(id, step(now));
  };
  return night.until(time, { step: MINUTE, each });
}

/** Writes the records that end a turn, and sets the client idle. */
export function stop(night, id, ...records) {
  return night.write(id, ...records).client(id, { status: 'idle' });
}

export function resume(night, id = 'shop') {
  return night.write(id, prompt(night.now, 'continue'), step(night.now)).client(id, { status: 'busy' });
}
