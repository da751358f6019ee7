import type { Problem } from '../../base/problem.ts';
import { errorText } from '../../base/text.ts';
import type { Clock } from '../../base/time.ts';
import { clockText, MINUTE } from '../../base/time.ts';
import type { Policy } from '../policy.ts';
import type { WrappedCommand } from '../session/command.ts';
import type { SessionFacts } from '../session/facts.ts';
import type { Choice } from '../session/requests.ts';
import type { Effect } from './effects.ts';
import type { Input } from './inputs.ts';
import type { LogEvent } from './log-events.ts';
import type { Marker } from './mission-plan.ts';
import type { Message } from './state.ts';

/** What the rules know of a pager. */
export interface PagerTraits {
  name: string;
  afterMinutes: number;
  /** It has no wait of its own: `afterMinutes` is only a head start for the pagers that can acknowledge. */
  followsPhones?: boolean;
  shocks: boolean;
  /** The kinds of quiet message that it takes. */
  hears: Message['kind'][];
  /** A page can be acknowledged from it. */
  canAnswer: boolean;
  canStandDown: boolean;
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
export type Mode = 'watch' | 'check' | 'follow-up' | 'unsaved-check' | 'command';

/** The process that runs this pass. */
export interface Runner {
  /** Unguessable, since an alarm's name proves an acknowledgement from a phone. */
  id: string;
  mode: Mode;
  hasPopup: boolean;
  /** `check --force`: the paging hours do not apply. */
  forced: boolean;
}

export interface Facts {
  runner: Runner;
  marker: Marker | null;
  sessions: SessionFacts[];
  /** The oldest first. */
  commands: WrappedCommand[];
  /** The sources that could not be read whole, so that sessions of theirs may be missing. */
  partialSources: string[];
  /** The names of the agents whose folders are watched. */
  agentNames: string[];
  liveProcesses: number;
  /** The sessions whose client was last seen alive, is in no registry any more, and has died. */
  deadClients: string[];
  pagers: PagerTraits[];
  /** `identity` changes with its settings. */
  heartbeat: { takesDeadline: boolean; identity: string } | null;
  isSpecUnusable: boolean;
  atKeyboard: boolean;
  /** The desktop shows a 12-hour clock. */
  hour12: boolean;
  inputs: Input[];
}

/** A quiet message, for whichever pagers take its kind. */
export type Notice = Omit<Message, 'mission' | 'timeUtc' | 'sessions'> & {
  sessionIds: (string | null)[];
  /** Given when it is not about the latest mission. */
  mission?: string;
};

/** What every phase of `decide` is given. A phase only adds to the lists. */
export interface Context {
  readonly now: number;
  readonly facts: Facts;
  readonly policy: Policy;
  readonly mode: Mode;
  /** For the log, the pagers and JSON, which are always on the 24-hour clock. */
  readonly clock: Clock;
  readonly desktopClock: Clock;
  readonly effects: Effect[];
  readonly events: LogEvent[];
  readonly notices: Notice[];
  /** What went wrong in the rules themselves. */
  readonly problems: Problem[];
}

export function newContext(facts: Facts, policy: Policy, now: number): Context {
  const clock: Clock = (time) => clockText(time, now, policy.timeZone);
  const desktopClock: Clock = (time) => clockText(time, now, policy.timeZone, facts.hour12);
  // An order dated in the future would outlast every mission, and spend the shocks of later nights.
  const inputs = facts.inputs
    .filter(({ type, at }) => type !== 'book-shock' || at <= now + MINUTE)
    .map((input) => (input.at > now + MINUTE ? { ...input, at: now } : input));
  return {
    now,
    facts: { ...facts, inputs },
    policy,
    mode: facts.runner.mode,
    clock,
    desktopClock,
    effects: [],
    events: [],
    notices: [],
    problems: [],
  };
}

export function inputsOf<Type extends Input['type']>({ facts }: Context, type: Type): Extract<Input, { type: Type }>[] {
  return facts.inputs.filter((input): input is Extract<Input, { type: Type }> => input.type === type);
}

/** Runs a step that no page depends on. If it throws, that is named as a problem, and the pass goes on without it. */
export function optional<Value>(
  { problems }: Pick<Context, 'problems'>,
  what: string,
  step: () => Value,
): Value | undefined {
  try {
    return step();
  } catch (error) {
    problems.push({ text: `${what} failed, through an error of the watchdog's own: ${errorText(error)}` });
    return undefined;
  }
}
