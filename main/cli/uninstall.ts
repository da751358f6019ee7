import { thisMachine } from '../setup/machine.ts';
import { uninstallAll } from '../setup/uninstall.ts';
import { Lock } from '../storage/lock.ts';
import type { Places } from '../storage/places.ts';
import { statOrNull } from '../system/files.ts';
import { say, warn } from './output.ts';
import { requireOwner } from './owner.ts';

export async function uninstall(places: Places): Promise<void> {
  await requireOwner(places, 'Uninstalling');
  let wasIdle = true;
  for await (const { text, hasFailed } of uninstallAll(thisMachine(places))) {
    wasIdle = false;
    (hasFailed ? warn : say)(text);
    if (hasFailed) process.exitCode = 1;
  }
  if (wasIdle) say('Nothing was installed.');
  const holder = new Lock(places, 'command').holder();
  if (holder?.role === 'tray' || holder?.role === 'watch')
    say(`${holder.role === 'tray' ? 'The tray app' : 'A watch'} is still running, as process ${holder.pid}. Quit it.`);
  if (statOrNull(places.home)) say(`Your settings, log and nights are kept in ${places.home}`);
}
