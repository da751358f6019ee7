import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PLAIN_ID } from '../agents/resume.ts';
import { SECOND } from '../base/time.ts';
import type { Effect } from '../core/model/effects.ts';
import { lastEvent } from '../core/session/facts.ts';
import { isClientProcess, mayHaveOwner } from '../sources/files/clients.ts';
import { isLeftToParent } from '../sources/files/parent.ts';
import type { Places } from '../storage/places.ts';
import { statOrNull } from '../system/files.ts';
import { listProcesses, type ProcessInfo } from '../system/processes.ts';
import { findTrustedProgram } from './client-program.ts';
import { sharedVariables } from './restart-variables.ts';
import type { Target } from './target.ts';

type Restart = Extract<Effect, { type: 'restart' }>;

/** A client that refuses to resume says so within this time. */
const FAILS_WITHIN = 5 * SECOND;

/**
 * Resumes a killed client in its own folder, so that it outlives us. Throws, saying why, if it does not.
 * `secrets` names the variables that hold ours.
 */
export async function restartClient(
  places: Places,
  target: Target,
  restart: Restart,
  secrets: string[],
): Promise<void> {
  const { session, agent } = target;
  const { id, root, cwd, transcriptPath } = session;
  if (!agent.restart || !transcriptPath || !PLAIN_ID.test(id)) throw new Error('it cannot be resumed');
  if (!path.isAbsolute(cwd) || !statOrNull(cwd)?.isDirectory()) throw new Error('its folder is gone');

  const shared = sharedVariables(restart.launch, agent.restart, places.env, secrets);
  const { argv, env } = await agent.restart.command({ ...restart, ...restart.launch, root, transcriptPath }, places);
  const [name = '', ...args] = argv;
  const { program, PATH } = findTrustedProgram(restart.watchedFolders, name, places);
  const { execa } = await import('execa');
  const table = await listProcesses();
  if (table.length === 0) throw new Error('the running processes cannot be listed');
  if (await hasClient(target, table)) throw new Error('a client of it is running');
  if (isLeftToParent(restart.launch.parent, lastEvent(session) ?? 0, table))
    throw new Error('that is left to the script that started it');

  const notOurs = { ELECTRON_RUN_AS_NODE: undefined, TMUX: undefined, TMUX_PANE: undefined };
  const child = execa(program, args, {
    cwd,
    env: { ...shared, ...notOurs, ...env, PATH },
    extendEnv: false,
    detached: true,
    stdio: 'ignore',
    reject: false,
  });
  child.unref();
  const timer = new AbortController();
  const ended = await Promise.race([child, sleep(FAILS_WITHIN, null, timer)]).finally(() => timer.abort());
  if (ended?.failed) throw new Error(`${name} ${ended.exitCode ? `exited with ${ended.exitCode}` : 'did not start'}`);
}

/** Whether a client runs the session. One that is only starting has not said so yet, but its command line does. */
async function hasClient({ session, agent, freshClient }: Target, table: ProcessInfo[]): Promise<boolean> {
  const isStarting = table.some((found) => isClientProcess(found, agent) && found.commandLine.includes(session.id));
  if (isStarting || (freshClient(table)?.liveness ?? 'dead') !== 'dead') return true;
  return session.client !== null && mayHaveOwner(session.client, table);
}
