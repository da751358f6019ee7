import { errorText } from '../base/text.ts';
import type { Host } from '../config/hosts.ts';
import type { Stop } from '../core/model/state.ts';
import { splitHost } from '../core/session/host.ts';
import { command } from '../engine/once.ts';
import { Lock } from '../storage/lock.ts';
import type { Places } from '../storage/places.ts';
import { readSavedState } from '../storage/state-store.ts';
import { hostsInForce, scanUnarmed } from './host-access.ts';

const RELEASE_BY_HAND =
  'To let it go on, delete ~/.claude-watchdog/stops there. If its script is suspended, run "kill -CONT" on that too.';

/**
 * Makes a change to the config, and releases the stopped runs of each host that this removes, as no engine will reach
 * them again. Returns what became of them, as sentences.
 */
export async function releasingRemovedHosts(places: Places, change: () => unknown): Promise<string[]> {
  const hosts = hostsInForce(places);
  // Read first, as an engine forgets the stops of a host that is no longer watched.
  const stops = readSavedState(places)?.stops ?? [];
  await change();
  const kept = hostsInForce(places).map(({ name }) => name);
  const lines: string[] = [];
  for (const stop of stops.filter(({ releasedAt }) => releasedAt === null)) {
    const host = hosts.findLast(({ name }) => name === splitHost(stop.sessionId).hostId);
    if (host && !kept.includes(host.name)) lines.push(...(await release(places, host, stop)));
  }
  // A pass drops the stops from the state. If the host came back first, its runs would count as stopped, and not page.
  if (lines.length > 0 && !new Lock(places, 'command').holder()) await command(places, null);
  return lines;
}

async function release(places: Places, host: Host, { key, sessionId }: Stop): Promise<string[]> {
  const session = `session ${splitHost(sessionId).own}`;
  try {
    // A probe acts only after a scan.
    await scanUnarmed(places, host, async (source) => {
      const { obstacle } = await source.perform({ type: 'release-run', key, sessionId });
      if (obstacle) throw new Error(obstacle);
    });
    return [`Released the stopped ${session} on ${host.name}. It goes on unwatched.`];
  } catch (error) {
    return [`The ${session} stays stopped on ${host.name}: ${errorText(error)}`, RELEASE_BY_HAND];
  }
}
