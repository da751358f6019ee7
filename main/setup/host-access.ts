import { errorText } from '../base/text.ts';
import { DAY, SECOND } from '../base/time.ts';
import type { Host } from '../config/hosts.ts';
import { readConfig } from '../config/loading.ts';
import type { Connection } from '../sources/remote/connection.ts';
import { connectionTo, hostSource } from '../sources/remote/kinds.ts';
import { LinkError, TROUBLES } from '../sources/remote/link-errors.ts';
import { commandOn } from '../sources/remote/probe-command.ts';
import type { HostStatus, SessionScan, SessionSource } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import { secretVariables } from '../storage/secrets.ts';
import { run } from '../system/run.ts';

// Short-lived connections to a host, apart from any that an engine keeps open.

const RUN_TIMEOUT = 20 * SECOND;

export function hostsInForce(places: Places): Host[] {
  return readConfig(places).settings.hosts;
}

export async function withConnection<Value>(
  places: Places,
  host: Host,
  use: (connection: Connection) => Promise<Value>,
): Promise<Value> {
  const connection = connectionTo(host, places, () => readConfig(places));
  try {
    return await use(connection);
  } finally {
    connection.close();
  }
}

/**
 * Scans the last day's sessions, which tells the host that nothing is armed and that no answer may allow. `afterScan`
 * runs while the link is still up. Throws if the host is away.
 */
export async function scanUnarmed(
  places: Places,
  host: Host,
  afterScan?: (source: SessionSource) => Promise<void>,
): Promise<SessionScan & { link: HostStatus }> {
  const config = readConfig(places);
  const source = hostSource(host, places, () => ({ ...config, settings: { ...config.settings, mayAllow: false } }));
  try {
    const now = Date.now();
    const { link, ...scan } = await source.scan({ now, horizon: now - DAY, missionEndsAt: null });
    if (link?.state !== 'up') throw new Error(`${link?.trouble}. ${link?.cure}`);
    await afterScan?.(source);
    return { ...scan, link };
  } finally {
    source.close();
  }
}

/** The lines that a program prints there. None if it cannot be run. */
export async function linesFrom(places: Places, host: Host, program: string, input = ''): Promise<string[]> {
  const { argv, env, cwd } = commandOn(host, [program], places, secretVariables(readConfig(places).written));
  const result = await run(argv, { env, cwd, input, timeoutMs: RUN_TIMEOUT });
  return result.ended === 'exit' ? (result.stdout.match(/[^\r\n]+/g) ?? []) : [];
}

/** What went wrong and, for a link, its cure. */
export function troubleText(error: unknown): string {
  return error instanceof LinkError ? `${error.message}. ${TROUBLES[error.trouble].cure}` : errorText(error);
}
