import { dryRun } from '../engine/once.ts';
import { listHosts } from '../setup/host-list.ts';
import { addHost, removeHost } from '../setup/hosts.ts';
import type { Places } from '../storage/places.ts';
import { printJson, readinessLines, say } from './output.ts';
import { requireOwner } from './owner.ts';

export async function add(
  places: Places,
  name: string,
  command: string[],
  options: { ssh?: string; node?: string },
): Promise<void> {
  await requireOwner(places, 'Adding a host');
  const { host, finding } = await addHost(places, { name, ...options, ...(command.length > 0 && { command }) });
  if (host.node && !options.node) say(`Its login shell has Node as ${host.node}, so that one is used.`);
  say(
    ...readinessLines([finding]),
    `Saved ${host.name} in ${places.config}`,
    `Next, so that its runs can be nudged and answered: session-watchdog hooks install --host ${host.name}`,
  );
}

export async function list(places: Places, { json }: { json?: boolean }): Promise<void> {
  const hosts = listHosts(places, await dryRun(places));
  if (json) return printJson({ hosts });
  if (hosts.length === 0) say('No other machine is watched. Add one with: session-watchdog hosts add NAME');
  for (const host of hosts) {
    const notes = [host.via, host.state === 'up' && (host.hooks ? 'hooks installed' : 'no hooks')].filter(Boolean);
    say(notes.length > 0 ? `${host.name} (${notes.join('; ')})` : host.name, ...readinessLines([host]));
  }
}

export async function remove(places: Places, name: string): Promise<void> {
  await requireOwner(places, 'Removing a host');
  say(...(await removeHost(places, name)));
}
