import { toTheMinute } from '../base/time.ts';
import { signatureOf, statOrNull } from './files.ts';

let known: string | number | undefined;

/**
 * Makes Node follow a change of the system's zone. It looks that up once, and again only when `TZ` is set or deleted.
 */
export function followSystemZone(): void {
  // The look-up can be slow, so it waits for a change where there is a file to show one.
  const zoneFile = statOrNull('/etc/localtime');
  const current = zoneFile ? signatureOf(zoneFile) : toTheMinute(Date.now());
  if (current === known) return;
  known = current;
  const { TZ } = process.env;
  if (TZ === undefined) delete process.env.TZ;
  else process.env.TZ = TZ;
}
