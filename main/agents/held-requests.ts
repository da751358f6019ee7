import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { DIALOG_KINDS } from '../core/session/requests.ts';
import { withdrawMessage } from '../storage/hook-files.ts';
import { leaveAnswer, readRequests } from '../storage/request-files.ts';
import type { Dialogs } from './agent.ts';

const CLAIMED_WITHIN_MS = 3000;
const POLL_MS = 50;

const requestSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  kind: z.enum(DIALOG_KINDS),
  at: z.number(),
  tool: z.string().nullable(),
  text: z.string(),
  isWhole: z.boolean(),
  cwd: z.string().optional(),
  reason: z.string().optional(),
  options: z.array(z.string()).optional(),
  refusesAllow: z.boolean().optional(),
});

/** What a hook that holds dialogs needs of the config, the settings and the log. */
export interface HookUpkeep {
  /** Brings our entries up to date, in the user's settings and the project's. */
  updateEntries(): void;
  /** False once `mayAllow` is off, and the entries then lose their flag. */
  keepsRightToAllow(): boolean;
  /** Throws if the line cannot be written, so that nothing is allowed without one. */
  logAllow(sessionId: string, requestId: string, tool: string | null, isRefused: boolean): void;
}

/** For any agent whose hook or extension waits at a dialog with `holdRequest`. */
export const heldByHook: Dialogs = {
  list: ({ home }) => readRequests(home).flatMap((json) => requestSchema.safeParse(json).data ?? []),

  async answer({ home }, requestId, answer) {
    const file = leaveAnswer(home, requestId, answer);
    if (!(await isClaimed(file, CLAIMED_WITHIN_MS)))
      throw new Error('the hook that held its dialog did not take the answer');
  },
};

/** Waits for a hook or an extension to take a file that was left for it. One that is not taken in time is withdrawn. */
export async function isClaimed(file: string, withinMs: number): Promise<boolean> {
  for (let waited = 0; waited < withinMs && fs.existsSync(file); waited += POLL_MS) await sleep(POLL_MS);
  return !withdrawMessage(file);
}
