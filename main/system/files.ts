import fs from 'node:fs';
import path from 'node:path';
import { errorText } from '../base/text.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of its path is not a folder',
  EEXIST: 'a file is in the way',
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** A file error's cause, in plain words. */
export function causeOf(error: unknown): string {
  return CAUSES[errorCode(error) ?? ''] ?? errorText(error);
}

export function statOrNull(file: string): fs.Stats | null {
  try {
    return fs.statSync(file, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}

/** The text of a file, or of its last `limit` bytes. */
export function readTextOrEmpty(file: string, limit = 64 * 1024): string {
  const stats = statOrNull(file);
  if (!stats?.isFile()) return '';
  let handle: number | undefined;
  try {
    handle = fs.openSync(file, 'r');
    const bytes = Buffer.alloc(Math.min(stats.size, limit));
    return bytes.toString('utf8', 0, fs.readSync(handle, bytes, 0, bytes.length, stats.size - bytes.length));
  } catch {
    return '';
  } finally {
    if (handle !== undefined) fs.closeSync(handle);
  }
}

export function listOrEmpty(folder: string): string[] {
  try {
    // Folders that are polled often do not exist, and an exception costs more than a look.
    return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  } catch {
    return [];
  }
}

/** The full paths of what a folder holds, or of those with this ending. */
export function pathsIn(folder: string, ending = ''): string[] {
  return listOrEmpty(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => path.join(folder, name));
}

/** With links resolved, or as given if it cannot be reached. */
export function realPathOf(file: string): string {
  try {
    return fs.realpathSync(file);
  } catch {
    return file;
  }
}

/** Changes whenever the file does. */
export function signatureOf(stats: fs.Stats | null): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : 'absent';
}

export function removeQuietly(file: string): void {
  try {
    fs.rmSync(file, { force: true });
  } catch {
    // Whatever is left behind is tried again, or ignored, by the next reader.
  }
}

/** Removes those that were last changed before `time`. */
export function removeOlderThan(time: number, files: string[]): void {
  for (const file of files) if ((statOrNull(file)?.mtimeMs ?? time) < time) removeQuietly(file);
}

export function tryRename(from: string, to: string): boolean {
  try {
    fs.renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

/** Null for a file that is missing, unreadable, too large or not JSON. For our own small files. */
export function readJsonOrNull(file: string, limit = 1024 * 1024): unknown {
  try {
    const stats = fs.statSync(file);
    return stats.isFile() && stats.size <= limit ? JSON.parse(fs.readFileSync(file, 'utf8')) : null;
  } catch {
    return null;
  }
}

/** Whether the disk that holds a folder has next to no room, or can take no more files. */
export function isDiskFull(folder: string): boolean {
  try {
    const { bsize, blocks, bavail, files, ffree } = fs.statfsSync(folder);
    // Some file systems give zeros for what they do not count.
    return bavail < Math.min(blocks / 100, 2 ** 20 / bsize) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}
