import type { DriftScope, RunningItem } from './findings.ts';
import type { Input } from './inputs.ts';
import type { Marker, MissionPlan } from './marker.ts';
import type { Policy } from './policy.ts';
import type { Cause, SessionFacts, SessionState } from './session.ts';
import type { Errand, Member, Message, State } from './state.ts';
import type { Status, Trouble } from './status.ts';
import type { Span } from './window.ts';

/** What the rules know of a pager. */
export interface PagerTraits {
  name: string;
  afterMinutes: number;
  shocks: boolean;
  /** The kinds of quiet message that it takes. */
  hears: Message['kind'][];
  canStandDown: boolean;
}

/** The process that runs this pass. */
export interface Runner {
  /** Unguessable, since an alarm's name proves an acknowledgement from a phone. */
  id: string;
  /** False for `status`, `ack` and the like, which must page nobody. */
  mayPage: boolean;
  hasPopup: boolean;
  /** `check --force`: the window does not apply. */
  forced: boolean;
  /** For a `check`: whether this is its first pass, or it is only seeing through what it began. */
  checkPhase: 'first' | 'finishing' | null;
  /** Nothing can be saved, and the process will not live to count in memory. */
  forgetful: boolean;
}

export interface Facts {
  runner: Runner;
  marker: Marker | null;
  sessions: SessionFacts[];
  /** Some root cannot be read, so sessions may be missing. */
  isPartial: boolean;
  liveProcesses: number;
  pagers: PagerTraits[];
  /** `identity` changes with its settings. */
  heartbeat: { takesDeadline: boolean; identity: string } | null;
  isSpecUnusable: boolean;
  atKeyboard: boolean;
  inputs: Input[];
}

/** A closer look at one session. */
export type Inquiry = { sessionId: string } & (
  | { about: 'stop'; progressAt: number }
  | { about: 'item'; item: RunningItem }
  | { about: DriftScope; spec: string | null }
);

export type Effect =
  | { type: 'send'; pageId: string; alarmId: string; pager: string; message: Message }
  | { type: 'abort'; pageId: string }
  | { type: 'errand'; errand: Errand }
  /** A null deadline takes the alarm back. */
  | { type: 'heartbeat'; deadlineInMs: number | null }
  /** Asks for the night's totals, which come back as a `summary`. */
  | { type: 'sum-up'; headline: string }
  | { type: 'inquire'; key: string; inquiry: Inquiry; withJudge: boolean }
  | { type: 'nudge'; faultKey: string; sessionId: string; message: string }
  | {
      type: 'stop-item';
      how: 'kill' | 'abort-turn';
      sessionId: string;
      item: RunningItem;
      state: string;
      reason: string;
    }
  | { type: 'notify'; text: string }
  | { type: 'remove-marker'; modifiedAt: number };

/** One thing that happened, for the log. */
export type LogEvent =
  | { event: 'armed'; mission: string }
  | { event: 'mission-ended'; why: 'disarmed' | 'expired' | 'finished'; endedUtc: string }
  | { event: 'gap'; fromUtc: string }
  | { event: 'clock-set-back'; minutes: number }
  | {
      event: 'session';
      id: string;
      lane: string;
      folder: string;
      state: SessionState;
      cause: Cause | null;
      sinceUtc: string | null;
    }
  | { event: 'finished' | 'left-out' | 'taken-back' | 'superseded'; id: string }
  | { event: 'fault' | 'recovered' | 'unresolved'; id: string | null; reason: string }
  | { event: 'page'; number: number; reason: string }
  | { event: 'delivery'; pager: string; status: string; detail: string }
  | { event: 'acknowledged'; by: string }
  | { event: 'snoozed'; untilUtc: string }
  | { event: 'verdict' | 'nudge' | 'drift' | 'stuck'; id: string; text: string }
  | { event: 'judgement'; text: string }
  | { event: 'notice'; reason: string };

export interface Mission extends MissionPlan {
  armedAt: number;
  /** When pages may next go out. Null when no window falls within what is left of the mission. */
  paging: Span | null;
}

/** A trouble in words, and whose it is. */
export interface Concern extends Trouble {
  sessionId: string | null;
  kind: string;
  reason: string;
}

/** A session as the rules see it in this pass. */
export interface Watched {
  facts: SessionFacts;
  status: Status;
  /** Null for a session outside the mission. */
  member: Member | null;
  role: 'outside' | 'watched' | 'finished' | 'left-out' | 'superseded';
  /** Shared by a session and those whose place it took, as are the next three. */
  key: string;
  progressAt: number | null;
  hasWorked: boolean;
  concern: Concern | null;
}

/** The working copy that the rule sets of one `decide` share. Nothing outside it is changed. */
export interface Pass {
  readonly now: number;
  readonly facts: Facts;
  readonly policy: Policy;
  readonly state: State;
  readonly effects: Effect[];
  readonly events: LogEvent[];
  mission: Mission | null;
  inWindow: boolean;
  sessions: Watched[];
  /** Why the silence rule is waiting, if it is. */
  silenceHold: string | null;
}

export function inputsOf<Type extends Input['type']>(pass: Pass, type: Type): Extract<Input, { type: Type }>[] {
  return pass.facts.inputs.filter((input): input is Extract<Input, { type: Type }> => input.type === type);
}

export function watchedSessions(pass: Pick<Pass, 'sessions'>): Watched[] {
  return pass.sessions.filter((session) => session.role === 'watched');
}
