import fs from 'node:fs';
import path from 'node:path';
import type { RunningItem } from '../core/findings.ts';
import type { Effect } from '../core/pass.ts';
import { plainLine } from '../core/text.ts';
import { durationText } from '../core/time.ts';
import type { FoundSession } from '../sessions/assemble.ts';
import { readText } from '../sessions/json-lines.ts';
import type { AgentReader } from '../sessions/reader.ts';
import { isSafeName, leaveMessage, withdrawMessage } from '../storage/hook-files.ts';
import { statOrNull } from '../system/files.ts';
import { listProcesses, type ProcessInfo } from '../system/processes.ts';
import { endTree } from '../system/run.ts';
import { type FreshClient, pressEscape } from './tmux.ts';

const OUTPUT_TAIL = 16 * 1024;

export interface Target {
  session: FoundSession;
  freshClient: FreshClient;
  reader: AgentReader;
}

/** The end of what an item has printed. `isShared` means that it may be another command's. */
export async function latestOutput(
  target: Target,
  item: RunningItem,
): Promise<{ text: string; at: number | null; isShared: boolean }> {
  const { found, isShared } = await outputFileOf(target, item);
  const stats = found ? statOrNull(found) : null;
  if (!found || !stats?.isFile()) return { text: '', at: null, isShared };
  const file = fs.openSync(found, 'r');
  try {
    return {
      text: readText(file, Math.max(0, stats.size - OUTPUT_TAIL), stats.size),
      at: Math.round(stats.mtimeMs),
      isShared,
    };
  } finally {
    fs.closeSync(file);
  }
}

/** It is found through the process or the client's own layout, never by a path in a transcript. */
async function outputFileOf(target: Target, item: RunningItem): Promise<{ found: string | null; isShared: boolean }> {
  const { session, reader } = target;
  const written = await onlyProcessOf(target, item)
    .then(({ pid }) => fs.promises.readlink(`/proc/${pid}/fd/1`))
    .catch(() => '');
  if (written.endsWith('.output')) return { found: written, isShared: false };
  if (item.inBackground && session.transcriptPath !== null && isSafeName(item.id)) {
    return { found: path.join(reader.outputFolder(session.transcriptPath), `${item.id}.output`), isShared: false };
  }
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
  // First, because the client carries on at once, and its very next hook is the one that should deliver this.
  const message = leaveMessage(home, target.session.id, item.bySubagent ? 'subagent' : 'note', explanation);
  try {
    if (!found) return await pressEscape(target.session, target.freshClient);
    const again = await onlyProcessOf(target, item);
    if (again.pid !== found.pid || again.startToken !== found.startToken) throw new Error('its process has changed');
    await endTree(found.pid);
  } catch (error) {
    withdrawMessage(message);
    throw error;
  }
}

/** The one direct child of the client that runs this command, and leads a process group of its own. */
async function onlyProcessOf({ session, freshClient, reader }: Target, { command }: RunningItem): Promise<ProcessInfo> {
  const table = await listProcesses();
  const client = freshClient();
  if (client?.liveness !== 'alive' || client.pid !== session.client?.pid)
    throw new Error("its client's process cannot be verified");
  const clientGroup = table.find(({ pid }) => pid === client.pid)?.group;
  const [match, another] = table.filter(
    ({ pid, parent, group, commandLine }) =>
      parent === client.pid &&
      (group === null || (group === pid && group !== clientGroup)) &&
      command !== null &&
      reader.runsCommand(commandLine, command),
  );
  if (!match || another) throw new Error(match ? 'several processes match it' : 'no process matches it');
  return match;
}
