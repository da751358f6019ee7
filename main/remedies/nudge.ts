import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorText } from '../core/text.ts';
import type { FoundSession } from '../sessions/assemble.ts';
import { leaveMessage, withdrawMessage } from '../storage/hook-files.ts';
import { type FreshClient, pasteLine } from './tmux.ts';

const CLAIMED_WITHIN_MS = 2500;

/** Through the hook that waits for it, which needs no terminal; or else through the session's own tmux pane. */
export async function nudgeSession(
  home: string,
  session: FoundSession,
  freshClient: FreshClient,
  message: string,
): Promise<{ way: 'the hook' | 'tmux' | null; detail: string }> {
  if (session.hasRewakeHook && (await isClaimed(home, session.id, message))) return { way: 'the hook', detail: '' };
  try {
    await pasteLine(session, freshClient, message);
    return { way: 'tmux', detail: '' };
  } catch (error) {
    return { way: null, detail: `no hook is waiting, and ${errorText(error)}` };
  }
}

async function isClaimed(home: string, sessionId: string, message: string): Promise<boolean> {
  let file: string;
  try {
    file = leaveMessage(home, sessionId, 'nudge', message);
  } catch {
    return false;
  }
  for (let waited = 0; waited < CLAIMED_WITHIN_MS && fs.existsSync(file); waited += 50) await sleep(50);
  return !withdrawMessage(file);
}
