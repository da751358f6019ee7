import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';

export interface Pipe {
  reader: Readable;
  /** To be closed once a child has it. */
  writeFd: number;
}

/**
 * A pipe as a shell would make it, or null where there is no `mkfifo`. What Node calls a pipe is a socket, which a
 * script cannot open as `/dev/stdout`.
 */
export function openPipe(): Pipe | null {
  let folder: string | undefined;
  try {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'session-watchdog-'));
    const file = path.join(folder, 'pipe');
    execFileSync('/usr/bin/mkfifo', [file], { stdio: 'ignore' });
    const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    return { writeFd: fs.openSync(file, 'w'), reader: new net.Socket({ fd, readable: true, writable: false }) };
  } catch {
    return null;
  } finally {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
  }
}
