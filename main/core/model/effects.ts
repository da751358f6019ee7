import type { DriftScope, RunningItem } from '../session/findings.ts';
import type { Launch } from '../session/launch.ts';
import type { Answer } from '../session/requests.ts';
import type { UserCommand } from './inputs.ts';
import type { RunSources } from './log-events.ts';
import type { MissionPlan } from './mission-plan.ts';
import type { Message, QueuedJob } from './state.ts';
/** An inspection of one session. */
export type Inquiry = { sessionId: string } & (
  | { about: 'stop'; progressAt: number }
  | { about: 'item'; item: RunningItem }
  | { about: DriftScope; spec: string | null }
);

export type Effect =
  | { type: 'send'; pageId: string; alarmId: string; pager: string; message: Message }
  | { type: 'abort'; pageId: string }
  | { type: 'queued-job'; queued: QueuedJob }
  /** A null deadline takes the alarm back. */
  | { type: 'heartbeat'; deadlineInMs: number | null; sinceLastMs: number }
  /** Any `phone-ack` comes back, and then `phones-asked`. */
  | { type: 'ask-phones' }
  /** Asks for the night's totals, which come back as a `summary` if there is a headline. */
  | { type: 'sum-up'; missionStartedAt: number; headline: string | null }
  /** Asks what the mission has spent, which comes back as `spending`. */
  | { type: 'count-spending'; missionStartedAt: number; writtenAt: number | null; sources: RunSources[] }
  | { type: 'inquire'; key: string; inquiry: Inquiry; withJudge: boolean }
  | { type: 'nudge'; faultKey: string; sessionId: string; message: string }
  | {
      type: 'restart';
      faultKey: string;
      sessionId: string;
      launch: Exclude<Launch, { obstacle: string }>;
      isHeadless: boolean;
      prompt: string;
      /** No program is taken from these. */
      watchedFolders: string[];
    }
  | {
      type: 'stop-item';
      how: 'kill' | 'abort-turn';
      sessionId: string;
      item: RunningItem;
      state: string;
      reason: string;
    }
  /** Without a dialog, it goes to the prompt. */
  | { type: 'answer'; id: string; sessionId: string; dialogId: string | null; answer: Answer }
  /** A user command for the next pass. */
  | { type: 'user-command'; userCommand: UserCommand }
  | { type: 'notify'; text: string }
  | { type: 'write-marker'; plan: MissionPlan }
  | { type: 'remove-marker'; modifiedAt: number };
