import os from 'node:os';
import { editConfig } from '../config/editor.ts';
import { checkHost, writtenHosts } from '../config/host-entries.ts';
import { type Host, hostSettings } from '../config/hosts.ts';
import { LinkError } from '../sources/remote/link-errors.ts';
import type { Hello } from '../sources/remote/protocol.ts';
import { forgetHost } from '../storage/known-hosts.ts';
import { findPlaces, type Places } from '../storage/places.ts';
import { pidDomain } from '../system/processes.ts';
import type { Finding } from './finding.ts';
import { hostsInForce, linesFrom, scanUnarmed, troubleText, withConnection } from './host-access.ts';
import { withdrawFrom } from './host-hooks.ts';
import { findingFor } from './host-readiness.ts';
import { releasingRemovedHosts } from './host-stops.ts';

/** For `sh`, on its stdin. Tools such as nvm are set up in the files of a login shell, or of an interactive one. */
const FIND_NODE = `for flags in -lic -ic; do
  "\${SHELL:-$(command -v bash || echo sh)}" $flags 'echo; node -p process.execPath' </dev/null
done
`;

/** Connects to a new host, and saves it only if it can be watched. Otherwise it throws the trouble and its cure. */
export async function addHost(places: Places, typed: Host): Promise<{ host: Host; finding: Finding }> {
  const given = checkHost(typed);
  requireFreeName(places, given.name);
  try {
    const { host, hello } = await greet(places, given).catch((error) => greetWithOtherNode(places, given, error));
    const duplicate = await duplicateOf(places, host, hello);
    if (duplicate) throw new Error(`it is ${duplicate}, whose runs would be counted twice.`);
    const { link, problems } = await scanUnarmed(places, host);
    // Connecting took a while.
    requireFreeName(places, host.name);
    editConfig(places, [{ path: ['hosts', -1], value: host }]);
    return { host, finding: findingFor(link, problems) };
  } catch (error) {
    forgetHost(places, given.name);
    throw new Error(`Could not add ${given.name}: ${troubleText(error)}`);
  }
}

/**
 * Stops watching a host, also one that is away or written wrongly. Returns what it did, as sentences. `onSaved` lets an
 * engine close its link first, which would tell the host of the mission again.
 */
export async function removeHost(places: Places, name: string, onSaved?: () => Promise<unknown>): Promise<string[]> {
  const entries = writtenHosts(places).filter((entry) => entry.name === name);
  if (entries.length === 0) throw new Error(`No host is called ${name}. See: session-watchdog hosts list`);
  const host = hostsInForce(places).findLast((one) => one.name === name);
  const removals = entries.toReversed().map(({ path }) => ({ path, value: undefined }));
  const released = await releasingRemovedHosts(places, async () => {
    editConfig(places, removals);
    await onSaved?.();
  });
  const done = [`${name} is no longer watched.`, ...released];
  if (!host) return done;
  try {
    for await (const text of withdrawFrom(places, host)) done.push(text);
  } catch (error) {
    done.push(
      `Any hooks stay there: ${troubleText(error)}`,
      'They do no harm. To be rid of them, add it again when it answers, and remove it once more.',
    );
  }
  forgetHost(places, name);
  return done;
}

/** Each host has a file, and some disks take two names that differ in case for one. */
function requireFreeName(places: Places, name: string): void {
  const taken = writtenHosts(places).find((entry) => entry.name.toLowerCase() === name.toLowerCase());
  if (taken) throw new Error(`There is already a host called ${taken.name}. Remove it first, or choose another name.`);
}

async function greet(places: Places, host: Host): Promise<{ host: Host; hello: Hello }> {
  return { host, hello: await withConnection(places, host, (connection) => connection.ask('hello', [])) };
}

/** Tries the Node that the user's own shell finds there. Throws `error` if that does not help. */
async function greetWithOtherNode(places: Places, host: Host, error: unknown): ReturnType<typeof greet> {
  if (host.node || !(error instanceof LinkError && ['no-node', 'old-node'].includes(error.trouble))) throw error;
  const lines = await linesFrom(places, host, 'sh', FIND_NODE);
  const paths = lines.filter((line) => /^\/.*node[^/]*$/.test(line) && hostSettings.shape.node.safeParse(line).success);
  for (const node of new Set(paths.slice(-2))) {
    const greeted = await greet(places, { ...host, node }).catch(() => null);
    if (greeted) return greeted;
  }
  throw error;
}

/** What else the host is: this machine, or a host that is already watched. One that is away cannot be compared. */
async function duplicateOf(places: Places, host: Host, hello: Hello): Promise<string | undefined> {
  const hostnameOf = async (one: Host): Promise<string | undefined> =>
    (await linesFrom(places, one, 'hostname')).at(-1);
  const isAlike = async (other: Hello | null, hostname: () => Promise<string | undefined>): Promise<boolean> => {
    if (other?.pidDomain !== hello.pidDomain || other.home !== hello.home) return false;
    // All Macs have one pid domain, and so have the clones of one image.
    const [one, another] = await Promise.all([hostnameOf(host), hostname()]);
    return !one || !another || one.toLowerCase() === another.toLowerCase();
  };
  // A login to this machine does not know that our folder was moved.
  for (const home of new Set([places.home, findPlaces({}, places.userHome).home]))
    if (await isAlike({ pidDomain: pidDomain(), home }, async () => os.hostname())) return 'this very machine';

  const duplicates = hostsInForce(places).map(async (other) => {
    const greeting = withConnection(places, other, (connection) => connection.briefly(connection.ask('hello', [])));
    return (await isAlike(await greeting.catch(() => null), () => hostnameOf(other))) ? other.name : undefined;
  });
  const name = (await Promise.all(duplicates)).find(Boolean);
  return name && `the same as ${name}`;
}
