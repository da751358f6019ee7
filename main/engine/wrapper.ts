import { randomUUID } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint } from '../base/fingerprint.ts';
import { errorText } from '../base/text.ts';
import { isAfter, MINUTE, SECOND } from '../base/time.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import { LocalSessions } from '../sources/local-sessions.ts';
import { CommandFiles, type CommandRecord } from '../storage/commands.ts';
import type { Places } from '../storage/places.ts';
import { findProgram } from '../system/command-line.ts';
import { realPathOf } from '../system/files.ts';
import { type Exit, endLike, type Foreground, startInForeground } from '../system/foreground.ts';
import { platform } from '../system/platform/current.ts';
import { ancestorsOf, listProcesses, pidDomain, quickStartToken } from '../system/processes.ts';

const SCAN_EVERY = 15 * SECOND;
const SETTLE = 200;
const NOT_FOUND = 127;
const SESSIONS_KEPT = 256;
/** Holds the command's id in all that descends from it, also once its parent has gone. */
export const COMMAND_VARIABLE = 'SESSION_WATCHDOG_RUN';

/** The program that a command line names. If there is none, it says so and sets the exit code, as a shell does. */
export function programOf([name = '']: string[], { env }: Places, warn: (text: string) => void): string | null {
  const program = findProgram(/[\\/]/.test(name) ? path.resolve(name) : name, env.PATH ?? env.Path ?? '');
  if (!program) {
    warn(`${name} was not found, or is not a program.`);
    process.exitCode = NOT_FOUND;
  }
  return program;
}

/** Runs a command under watch, and ends as it does. */
export async function runWrapped(
  places: Places,
  program: string,
  argv: string[],
  warn: (text: string) => void,
  afterExit?: () => Promise<void>,
): Promise<void> {
  const id = randomUUID();
  const started = await startInForeground(program, argv.slice(1), { [COMMAND_VARIABLE]: id });
  const said = new Set<string>();
  const exit = await followCommand(places, id, argv, started, (error) => {
    const text = `Session Watchdog cannot follow this command: ${errorText(error)}`;
    if (!said.has(text)) warn(text);
    said.add(text);
  });
  endLike(exit);
  await afterExit?.();
  await started.closed;
}

/**
 * Keeps a wrapped command's file up to date until it exits. A check every five minutes would miss most of a loop's
 * clients, so it is the wrapper that finds out which of them descend from the command.
 */
async function followCommand(
  places: Places,
  id: string,
  argv: string[],
  command: Foreground,
  onError: (error: unknown) => void,
): Promise<Exit> {
  const files = new CommandFiles(places);
  const record = newRecord(id, argv, command.pid);
  let wake = (): void => {};
  // Only a process of this machine can be beneath the command, so no other source is asked.
  const local = new LocalSessions(places, () => wake());
  let written = '';
  const save = (): void => {
    if (JSON.stringify(record) === written) return;
    files.write(record);
    written = JSON.stringify(record);
  };
  let exit: Exit | undefined;
  void command.exited.then((ended) => {
    exit = ended;
    wake();
  });

  files.prune(record.startedAt);
  // Whatever goes wrong here, the command runs on.
  while (!record.exit) {
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const timer = setTimeout(wake, SCAN_EVERY);
    if (exit) record.exit = { ...exit, at: Date.now() };
    if (Date.now() >= record.aliveAt + MINUTE) record.aliveAt = Date.now();
    try {
      if (exit) record.leftovers = await leftoversOf(record);
      const outputAt = command.lastOutputAt();
      if (isAfter(outputAt, (record.outputAt ?? record.startedAt) + (exit ? 0 : MINUTE))) record.outputAt = outputAt;
      save();
      if (!record.exit) await sortClients(await local.scan(record.startedAt), record);
      save();
    } catch (error) {
      onError(error);
    }
    if (!exit) await Promise.all([woken, sleep(SETTLE)]);
    clearTimeout(timer);
  }
  local.close();
  return command.exited;
}

function newRecord(id: string, argv: string[], pid: number): CommandRecord {
  const cwd = realPathOf(process.cwd());
  return {
    id,
    name: path.basename(argv[0] ?? ''),
    lineId: fingerprint(JSON.stringify([cwd, argv])),
    cwd,
    host: os.hostname(),
    pidDomain: pidDomain(),
    wrapper: { pid: process.pid, startToken: quickStartToken(process.pid) },
    child: { pid, startToken: quickStartToken(pid) },
    // A moment before the command, so that nothing beneath it can seem to have come first.
    startedAt: Date.now() - Math.round(process.uptime() * SECOND),
    aliveAt: Date.now(),
    hasOutlivedWrapper: false,
    outputAt: null,
    sessions: [],
    strangers: [],
    leftovers: [],
    exit: null,
  };
}

async function sortClients(sessions: SessionFacts[], record: CommandRecord): Promise<void> {
  const unsorted = sessions.flatMap(({ id, client }) =>
    // A client that runs several sessions may run strangers' too, whoever started it.
    client?.liveness === 'alive' && !client.isShared && !record.sessions.includes(id) && !record.strangers.includes(id)
      ? [{ id, pid: client.pid }]
      : [],
  );
  const table = unsorted.length > 0 ? await listProcesses() : [];
  for (const { id, pid } of unsorted) {
    if (!table.some((entry) => entry.pid === pid)) continue;
    const list = ancestorsOf(pid, table).some((ancestor) => ancestor.pid === process.pid) ? 'sessions' : 'strangers';
    record[list] = [...record[list], id].slice(-SESSIONS_KEPT);
  }
}

/** The processes that the command left running. Only Linux shows their variables, and Windows keeps a dead parent's pid. */
async function leftoversOf({ id, child }: CommandRecord): Promise<CommandRecord['leftovers']> {
  return (await listProcesses())
    .filter(({ pid, parent }) => parent === child.pid || platform.variableOf(pid, COMMAND_VARIABLE) === id)
    .slice(0, SESSIONS_KEPT)
    .map(({ pid }) => ({ pid, startToken: quickStartToken(pid) }));
}
