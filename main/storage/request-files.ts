import path from 'node:path';
import type { Answer, Request } from '../core/session/requests.ts';
import { errorCode, pathsIn, readJsonOrNull, removeQuietly } from '../system/files.ts';
import { isSafeName, withdrawMessage, writeWhole } from './hook-files.ts';

// A hook that holds a dialog open keeps a file about it here, and waits for an answer beside it. The hook's bundle holds
// this file, so it imports little.

export const LONGEST_TEXT = 16_000;

interface RequestFile extends Request {
  sessionId: string;
  /** The process that waits. */
  pid: number;
}

export interface HeldRequest {
  id: string;
  /** The answer, if one has come. Nobody else gets it. */
  claim(): Answer | null;
  /** Tells the watchdog to offer Allow no longer. */
  refuseAllow(): void;
  release(): void;
}

function folderIn(home: string): string {
  return path.join(home, 'requests');
}

export function holdRequest(
  home: string,
  sessionId: string,
  { text, ...asked }: Omit<Request, 'id' | 'at' | 'isWhole'>,
): HeldRequest {
  const id = crypto.randomUUID();
  const [file, answerFile] = [path.join(folderIn(home), `${id}.json`), path.join(folderIn(home), `${id}.answer`)];
  const shown = { text: text.slice(0, LONGEST_TEXT), isWhole: text.length <= LONGEST_TEXT };
  const request: RequestFile = { id, sessionId, pid: process.pid, at: Date.now(), ...asked, ...shown };
  writeWhole(file, JSON.stringify(request));
  return {
    id,
    claim() {
      const answer = readJsonOrNull(answerFile) as Answer | null;
      return answer && withdrawMessage(answerFile) ? answer : null;
    },
    refuseAllow: () => writeWhole(file, JSON.stringify({ ...request, refusesAllow: true })),
    release: () => removeQuietly(file),
  };
}

/** What the hooks that still wait have written. The file of one that was killed is removed, as it holds a command. */
export function readRequests(home: string): unknown[] {
  return pathsIn(folderIn(home), '.json').flatMap((file) => {
    const request = readJsonOrNull(file) as Partial<RequestFile> | null;
    if (isRunning(request?.pid)) return [request];
    removeQuietly(file);
    return [];
  });
}

/** Returns the file, which is gone once the hook has claimed it. */
export function leaveAnswer(home: string, requestId: string, answer: Answer): string {
  if (!isSafeName(requestId)) throw new Error("the request's id cannot name a file");
  const file = path.join(folderIn(home), `${requestId}.answer`);
  writeWhole(file, JSON.stringify(answer));
  return file;
}

function isRunning(pid: unknown): boolean {
  try {
    return typeof pid === 'number' && pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
