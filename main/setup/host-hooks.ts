import type { Host } from '../config/hosts.ts';
import { readConfig } from '../config/loading.ts';
import { LinkError } from '../sources/remote/link-errors.ts';
import type { HooksRequest, HooksThere } from '../sources/remote/protocol.ts';
import type { Places } from '../storage/places.ts';
import { shellQuote } from '../system/platform/common.ts';
import { hostsInForce, scanUnarmed, troubleText, withConnection } from './host-access.ts';

const AS_OWNER = { mayAllow: false, byAgent: false };

/** Installs, removes or looks at the hooks on the host of that name. */
export async function hooksOnHost(
  places: Places,
  name: string,
  request: Omit<HooksRequest, 'mayAllow'>,
): Promise<HooksThere> {
  const { hosts, mayAllow } = readConfig(places).settings;
  const host = hosts.findLast((one) => one.name === name);
  if (!host) throw new Error(`No host called ${name} is watched. See: session-watchdog hosts list`);
  return withConnection(places, host, (connection) => connection.ask('hooks', [{ ...request, mayAllow }])).catch(
    (error) => Promise.reject(new Error(`${name}: ${troubleText(error)}`)),
  );
}

/** Where `run` and `done` are on a host, and how to have them on its PATH. */
export function launcherAdvice({ launcher }: HooksThere): string[] {
  const folder = launcher.replace(/[\\/][^\\/]*$/, '');
  return [
    `The command for "run" and "done" there is ${launcher}`,
    launcher.startsWith('/')
      ? `To have it on the PATH, add this to your shell's profile there: export PATH=${shellQuote(folder)}:"$PATH"`
      : `To have it on the PATH, add ${folder} to the Path variable there.`,
  ];
}

/**
 * For when the owner has just switched `mayAllow` on: gives the hosts' installed hooks the right to allow. Returns a
 * sentence for each host that is left without it. Switching off needs no request, as each scan passes that on.
 */
export async function passMayAllowToHosts(places: Places): Promise<string[]> {
  if (!readConfig(places).settings.mayAllow) return [];
  const grant = (host: Host): Promise<string[]> =>
    withConnection(places, host, async (connection) => {
      const ask = (action: HooksRequest['action']): Promise<HooksThere> =>
        connection.ask('hooks', [{ ...AS_OWNER, action, mayAllow: true }]);
      const { installed, allows } = await ask('status');
      const isRefused = installed && !allows && !(await ask('install')).allows;
      return isRefused
        ? [`The hook on ${host.name} has no right to allow, as config.json there switches mayAllow off.`]
        : [];
    }).catch(() => [
      `${host.name} could not be told. To allow commands there, run later: session-watchdog hooks install --host ${host.name}`,
    ]);
  return (await Promise.all(hostsInForce(places).map(grant))).flat();
}

/**
 * Withdraws the mission and `mayAllow` from a host, and removes its hooks, also from the projects of its last day's
 * sessions. Yields what it did, as sentences, and throws if the host is away.
 */
export async function* withdrawFrom(places: Places, host: Host): AsyncGenerator<string> {
  const { link, sessions } = await scanUnarmed(places, host);
  if (link.hasOwnWatchdog) return yield `Left the hooks on ${host.name} to the watchdog that runs there.`;
  const projects = new Set(sessions.map(({ cwd }) => cwd).filter(Boolean));
  yield* await withConnection(places, host, async (connection) => {
    const removed: string[] = [];
    for (const project of [undefined, ...projects]) {
      const ask = (action: HooksRequest['action']): Promise<HooksThere> =>
        connection.ask('hooks', [{ ...AS_OWNER, action, project }]);
      // A project's folder may be gone.
      const before = await ask('status').catch((error) =>
        project && !(error instanceof LinkError) ? null : Promise.reject(error),
      );
      if (!before || (project && !before.installed)) continue;
      await ask('uninstall');
      removed.push(...[before, ...before.extensions].filter(({ installed }) => installed).map(({ file }) => file));
    }
    return removed.map((file) => `Removed the hooks on ${host.name}: ${file}`);
  });
}
