import path from 'node:path';
import { plainLine } from '../base/text.ts';
import { durationText, MINUTE, SECOND } from '../base/time.ts';
import type { Effect } from '../core/model/effects.ts';
import type { RunningItem } from '../core/session/findings.ts';
import { storedOutput } from '../sources/database/output.ts';
import { readPart } from '../sources/files/json-lines.ts';
import type { CommandOutput } from '../sources/source.ts';
import { isSafeName, leaveMessage, withdrawMessage } from '../storage/hook-files.ts';
import { statOrNull } from '../system/files.ts';
import { platform } from '../system/platform/current.ts';
import { listProcesses, type ProcessInfo } from '../system/processes.ts';
import { endTree } from '../system/run.ts';
import { sendNote } from './messages.ts';
import type { Target } from './target.ts';
import { pressEscape } from './tmux.ts';

const OUTPUT_TAIL = 16 * 1024;
/** A call is recorded before hooks and the shell's set-up have run, and a background task once it is running. */
const STARTS_WITHIN = { foreground: MINUTE, background: 5 * SECOND };

/** The end of what an item has printed. */
export async function latestOutput(target: Target, item: RunningItem): Promise<CommandOutput> {
  const { session, agent } = target;
  if (agent.database && session.transcriptPath) {
    const output = await storedOutput(path.dirname(session.transcriptPath), session, item, agent, agent.database);
    return { ...output, text: output.text.slice(-OUTPUT_TAIL) };
  }
  const { found, isShared } = await outputFileOf(target, item);
  const stats = found ? statOrNull(found) : null;
  if (!found || !stats?.isFile()) return { text: '', at: null, isShared };
  const text = readPart(found, Math.max(0, stats.size - OUTPUT_TAIL), stats.size);
  return { text, at: Math.round(stats.mtimeMs), isShared };
}

/**
 * The file that holds an item's output. It is found through the process or the client's layout, never by a path in a
 * transcript.
 */
async function outputFileOf(target: Target, item: RunningItem): Promise<{ found: string | null; isShared: boolean }> {
  const { session, agent } = target;
  const written = await onlyProcessOf(target, item)
    .then(({ pid }) => platform.outputFileOf(pid) ?? '')
    .catch(() => '');
  if (written.endsWith('.output')) return { found: written, isShared: false };
  const folder = session.transcriptPath && agent.layout.outputFolder?.(session.transcriptPath);
  if (item.inBackground && folder && isSafeName(item.id))
    return { found: path.join(folder, `${item.id}.output`), isShared: false };
  if (item.inBackground || item.command === null) return { found: null, isShared: false };
  const calls = [session, ...session.subagents].flatMap(({ activity }) => activity.calls);
  return { found: session.outputPath, isShared: calls.filter(({ command }) => command !== null).length > 1 };
}

/** Stops an item and tells the session why. Throws, saying why, if it cannot be sure of its target. */
export async function stopItem(
  home: string,
  target: Target,
  { how, item, state, reason }: Extract<Effect, { type: 'stop-item' }>,
): Promise<void> {
  const found = how === 'kill' ? await onlyProcessOf(target, item) : null;
  const what = item.command === null ? `your ${item.tool} call` : `your command \`${plainLine(item.command, 300)}\``;
  const explanation =
    `Session Watchdog stopped ${what} after ${durationText(Date.now() - item.startedAt)}, because it looked ${state}. ` +
    `A reviewing model said: "${plainLine(reason, 300)}" Do not run it again unchanged. Find the cause, or take another way.`;
  const { session, agent } = target;
  // First, because the client carries on at once, and its very next hook is the one that should deliver this.
  const message = leaveMessage(home, session.id, item.bySubagent ? 'subagent' : 'note', explanation);
  try {
    if (!found) return await pressEscape(target);
    const again = await onlyProcessOf(target, item);
    if (again.pid !== found.pid || again.startToken !== found.startToken) throw new Error('its process has changed');
    await endTree(found.pid);
  } catch (error) {
    withdrawMessage(message);
    throw error;
  }
  // It has no hook to read the message.
  if (agent.control?.messageCommand && withdrawMessage(message))
    await sendNote(home, { ...session, agent, sessionId: session.id }, explanation);
}

/** The one direct child of the client that runs this command, and leads a process group of its own. */
async function onlyProcessOf({ session, freshClient, agent }: Target, item: RunningItem): Promise<ProcessInfo> {
  const { tool, command } = item;
  if (!agent.control?.killableTools?.includes(tool)) throw new Error(`a ${tool} call's process cannot be identified`);
  const table = await listProcesses();
  const client = freshClient(table);
  if (client?.liveness !== 'alive' || client.pid !== session.client?.pid)
    throw new Error("its client's process cannot be verified");
  const clientGroup = table.find(({ pid }) => pid === client.pid)?.group;
  // A client that runs several sessions may run the same command for another.
  const isOwn = (pid: number): boolean =>
    [session, ...session.subagents].some(
      ({ id }) => id === platform.variableOf(pid, agent.clients.sharing?.sessionVariable ?? ''),
    );
  const [match, another] = table.filter(
    ({ pid, parent, group, commandLine }) =>
      parent === client.pid &&
      (group === null || (group === pid && group !== clientGroup)) &&
      command !== null &&
      agent.control?.runsCommand?.(commandLine, command) &&
      (!client.isShared || isOwn(pid)),
  );
  if (!match || another) throw new Error(match ? 'several processes match it' : 'no process matches it');
  const slack = item.inBackground ? STARTS_WITHIN.background : STARTS_WITHIN.foreground;
  if (!(match.startedAt <= item.startedAt + slack)) throw new Error('the process that matches it began later');
  return match;
}
