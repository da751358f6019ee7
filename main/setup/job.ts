import path from 'node:path';
import { AGENTS } from '../agents/kinds.ts';
import { holds } from '../base/paths.ts';
import type { Job } from '../system/platform/platform.ts';
import { launcherPath } from './installation.ts';
import type { Machine } from './machine.ts';

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);

/**
 * A job for the system to start, with the shell's variables that it needs. Without them it would watch other folders,
 * or be offline.
 */
export function jobOf(machine: Machine, ...args: string[]): Job {
  const { places, platform } = machine;
  const { PATH, TMPDIR, TZ, NODE_EXTRA_CA_CERTS: certificates } = places.env;
  const recorded = [
    { PATH },
    ...AGENTS.map((agent) => agent.variables?.(places) ?? {}),
    { TMPDIR, TZ, NODE_EXTRA_CA_CERTS: certificates && path.resolve(certificates), SESSION_WATCHDOG_HOME: places.home },
  ];
  const env = Object.fromEntries(recorded.flatMap(Object.entries).filter(([, value]) => value));
  return { argv: [launcherPath(places, platform), ...args], env: { ...env, ...proxyVariables(machine) } };
}

/** The proxy's variables. An empty one is kept too, as it overrides its twin in the other letter case. */
function proxyVariables({ places: { env, home, userHome }, platform }: Machine): Job['env'] {
  const isPrivate = platform.hasFileModes || holds(userHome, home);
  return Object.fromEntries(
    PROXY_VARIABLES.flatMap((name) => {
      const value = env[name];
      return value === undefined || (value.includes('@') && !isPrivate) ? [] : [[name, value]];
    }),
  );
}
