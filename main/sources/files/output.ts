import path from 'node:path';
import { latest } from '../../base/time.ts';
import { activitiesOf, runningTasks, type SessionFacts } from '../../core/session/facts.ts';
import { isSafeName } from '../../storage/hook-files.ts';
import { listOrEmpty, statOrNull } from '../../system/files.ts';

// When running commands last printed something. `folder` holds a file for each, which is never opened here.

type Session = Pick<SessionFacts, 'activity' | 'subagents'>;

export interface OutputFile {
  path: string;
  at: number;
}

export function foregroundOutput(session: Session, folder: string, now: number): OutputFile | null {
  const turns = activitiesOf(session);
  const starts = turns.flatMap(({ calls }) => calls.filter(({ command }) => command).map((call) => call.startedAt));
  if (starts.length === 0) return null;

  // A chatty server in the background must not hide a hung command.
  const background = new Set(turns.flatMap(({ tasks, endedTasks }) => [...tasks.map(({ id }) => id), ...endedTasks]));
  const outputs = listOrEmpty(folder).flatMap((name) => {
    const stats = background.has(path.parse(name).name) ? null : statOrNull(path.join(folder, name));
    const isOlderThanCalls = stats && stats.birthtimeMs > 0 && stats.birthtimeMs < Math.min(...starts) - 1000;
    return stats && stats.size > 0 && !isOlderThanCalls
      ? [{ path: path.join(folder, name), at: Math.min(Math.round(stats.mtimeMs), now) }]
      : [];
  });
  return outputs.sort((a, b) => b.at - a.at)[0] ?? null;
}

export function backgroundOutputAt(session: Session, folder: string, now: number): number | null {
  const files = runningTasks(session).flatMap(({ id, kind, outputPath }) => {
    if (kind !== 'command' || !isSafeName(id)) return [];
    const name = `${id}.output`;
    return [path.join(folder, name), ...(outputPath && isLocalFile(outputPath, name) ? [outputPath] : [])];
  });
  return latest(
    ...files.map(statOrNull).map((stats) => (stats?.size ? Math.min(Math.round(stats.mtimeMs), now) : null)),
  );
}

/** Whether a path from a transcript is on this machine. Even to look at a UNC path sends credentials to its server. */
function isLocalFile(file: string, name: string): boolean {
  return path.isAbsolute(file) && !/^[\\/][\\/?]/.test(file) && path.basename(file) === name;
}
