import type { Clock } from '../../base/time.ts';
import type { Policy } from '../policy.ts';
import type { WrappedCommand } from '../session/command.ts';
import type { SessionFacts } from '../session/facts.ts';
import type { Choice } from '../session/requests.ts';
import type { Frozen } from './frozen.ts';
import type { Input } from './inputs.ts';
import type { Marker, MissionPlan } from './mission-plan.ts';
import type { Span } from './paging-hours.ts';
import type { Message, State } from './state.ts';

/** What the rules know of a pager. */
export interface PagerTraits {
  name: string;
  afterMinutes: number;
  /** It has no wait of its own: `afterMinutes` is only a head start for the pagers that can acknowledge. */
  followsPhones?: boolean;
  shocks: boolean;
  /** The kinds of quiet message that it takes. */
  hears: Message['kind'][];
  /** Of the notices, it takes at least the evening's reminder and the night's summary. */
  hearsSummaries?: boolean | undefined;
  /** A page can be acknowledged from it. */
  canAcknowledge: boolean;
  canCancelAlert: boolean;
  /** With `details`: how many characters of a question, a command or last words its pages carry. */
  detailsRoom?: number | undefined;
  /** With `answers`: those that it can offer besides Acknowledge. */
  choices?: Choice[] | undefined;
}

/**
 * - `watch`: the tray or a terminal, which keeps running.
 * - `check`: a scheduled check's first pass. `follow-up` is each later one, which only sees through what was begun.
 * - `unsaved-check`: any pass of a check that can save nothing, and will not live to count in memory.
 * - `command`: `status`, `ack` and the like, which must page nobody.
 */
export type RunnerMode = 'watch' | 'check' | 'follow-up' | 'unsaved-check' | 'command';

/** The process that runs this pass. */
export interface Runner {
  /** Unguessable, since an alarm's name proves an acknowledgement from a phone. */
  id: string;
  mode: RunnerMode;
  hasPopup: boolean;
  /** `check --force`: the paging hours do not apply. */
  forced: boolean;
}

/** The task boxes of the plan, in one checkout. */
export interface PlanCopy {
  /** The top of that checkout or, outside a repository, the plan's own folder. */
  folder: string;
  done: number;
  total: number;
  modifiedAt: number;
}

/** The link to another host. While it is `connecting`, nothing is known of that host, not even that it is away. */
export interface HostLink {
  hostId: string;
  state: 'up' | 'connecting' | 'lost';
  /** Why it is lost, in our own words. */
  trouble: string | null;
}

export interface DoneReport {
  id: string;
  at: number;
}

export interface Facts {
  runner: Runner;
  marker: Marker | null;
  sessions: SessionFacts[];
  /** The oldest first. */
  commands: WrappedCommand[];
  /** The hosts that could not be read whole, this one too, so that sessions of theirs may be missing. */
  partialHosts: string[];
  /** One for each of the other hosts. */
  links: HostLink[];
  /** The sessions and commands on other hosts that have run `done`. */
  doneReports: DoneReport[];
  /** The names of the agents whose folders are watched. */
  agentNames: string[];
  liveProcesses: number;
  /** The keys of those among `processesToCheck` that have died. */
  deadProcesses: string[];
  pagers: PagerTraits[];
  /** `identity` changes with its settings. */
  heartbeat: { takesDeadline: boolean; identity: string } | null;
  isSpecUnusable: boolean;
  /** The mission's plan first, and then its copies in other worktrees. Empty if it has none that can be read and has boxes. */
  planCopies?: PlanCopy[] | undefined;
  atKeyboard: boolean;
  /** The desktop shows a 12-hour clock. */
  hour12: boolean;
  inputs: Input[];
}

/** What this pass may do, as its runner's mode allows. */
export interface Mode {
  mayPage: boolean;
  /** Remedies need a mission, a process that may act, and a memory of what it did. */
  mayRemedy: boolean;
  canSave: boolean;
  /** The process keeps running, and is no scheduled check. */
  keepsRunning: boolean;
  /** A later pass of a scheduled check, which only sees through what the first began. */
  isFollowUp: boolean;
}

export interface Mission extends MissionPlan {
  armedAt: number;
  /** When pages may next go out. Null when no paging hours fall within what is left of the mission. */
  paging: Span | null;
}

/** What every phase of `decide` is given, and none may change. */
export type Context = Readonly<{
  now: number;
  facts: Facts;
  /** The settings, with the mission's own choices in their place. */
  policy: Policy;
  mode: Mode;
  /** The state as the last pass left it, but for what `beginPass` has settled. */
  saved: Frozen<State>;
  mission: Mission | null;
  isNewMission: boolean;
  hasMissionJustEnded: boolean;
  inPagingHours: boolean;
  previousPassAt: number | null;
  /** For the log, the pagers and JSON, which are always on the 24-hour clock. */
  clock: Clock;
  desktopClock: Clock;
}>;

export function inputsOf<Type extends Input['type']>(
  { facts }: Pick<Context, 'facts'>,
  type: Type,
): Extract<Input, { type: Type }>[] {
  return facts.inputs.filter((input): input is Extract<Input, { type: Type }> => input.type === type);
}
