import path from 'node:path';
import { DAY } from '../base/time.ts';
import type { DoneReport } from '../core/model/context.ts';
import { pathsIn, removeOlderThan, statOrNull } from '../system/files.ts';
import { isSafeName, writeWhole } from './hook-files.ts';

// What `done` leaves for a watchdog on another machine: an empty file, named after its session or wrapped command.

/** As long as the longest mission. */
const KEPT_FOR = 30 * DAY;

const folderIn = (home: string): string => path.join(home, 'done');

export function reportDone(home: string, id: string): void {
  if (!isSafeName(id)) throw new Error("the session's id cannot name a file");
  removeOlderThan(Date.now() - KEPT_FOR, pathsIn(folderIn(home), '.json'));
  writeWhole(path.join(folderIn(home), `${id}.json`), '');
}

export function readDoneReports(home: string): DoneReport[] {
  return pathsIn(folderIn(home), '.json').flatMap((file) => {
    const stats = statOrNull(file);
    return stats ? { id: path.basename(file, '.json'), at: Math.ceil(stats.mtimeMs) } : [];
  });
}
