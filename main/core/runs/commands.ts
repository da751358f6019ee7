import { holds } from '../../base/paths.ts';
import { isAfter, latest, MINUTE } from '../../base/time.ts';
import type { Context } from '../model/context.ts';
import { type Activity, emptyActivity } from '../session/activity.ts';
import { hasFailed, type WrappedCommand } from '../session/command.ts';
import { isHeadless, lastEvent, NO_DETAILS, type SessionFacts } from '../session/facts.ts';
import { NO_PROGRESS } from '../session/results.ts';
import { startOf } from './succession.ts';

/** A command that dies sooner than this has made no progress, however often it is started. */
const TRIAL = MINUTE;
/** A client may write its last record after the script above it has gone. */
const AFTERMATH = MINUTE;

/** The sessions, each with the command that it runs beneath, and a session for each command itself. */
export function withCommands(found: SessionFacts[], { facts, policy, now }: Context): SessionFacts[] {
  const commands = withCorrections(facts.commands);
  if (commands.length === 0) return found;
  const sessions = found.filter((session) => !commands.some(({ id }) => id === session.id));
  const above = new Map(sessions.map((session) => [session, commandAbove(session, commands)]));
  // Headless clients that keep no transcript would tell less than the command's own output does.
  const telling = sessions.filter((session) => lastEvent(session) !== null || session.client?.isHeadless === false);
  const withAgents = new Set(telling.map((session) => above.get(session)));

  const patience = policy.inactivityThresholdMinutes * MINUTE;
  const own = commands.flatMap((command) => {
    if (withAgents.has(command)) return [openingSessionOf(command)];
    return sessions.some((session) => isResumedAfter(command, session)) ? [] : [soleSessionOf(command, patience, now)];
  });
  const placed = [...above].map(([session, command]) =>
    command && withAgents.has(command) ? { ...session, command } : session,
  );
  return [...own, ...placed];
}

/** Joins a command that failed within a minute to the next one of that program and folder, as it was mistyped. */
function withCorrections(commands: WrappedCommand[]): WrappedCommand[] {
  const corrected: WrappedCommand[] = [];
  for (const command of commands.toReversed()) {
    const { name, cwd, hostId, startedAt, exit } = command;
    const isShort = hasFailed(command) && exit && exit.at - startedAt < TRIAL;
    const next =
      isShort &&
      corrected.findLast(
        (other) => other.name === name && other.cwd === cwd && other.hostId === hostId && other.startedAt >= exit.at,
      );
    corrected.push(next ? { ...command, lineId: next.lineId } : command);
  }
  return corrected.reverse();
}

/** A session as Ctrl-C leaves it: interrupted, and with no failure. */
export function afterCtrlC(session: SessionFacts): SessionFacts {
  const stopped = (activity: Activity): Activity => ({
    ...activity,
    turn: 'ended',
    interrupted: true,
    closed: true,
    failure: null,
    progress: NO_PROGRESS,
  });
  const subagents = session.subagents.map(({ id, activity }) => ({ id, activity: stopped(activity) }));
  return { ...session, activity: stopped(session.activity), subagents };
}

/** Whether a session was prompted after its command had exited. The run then goes on without the command. */
function isResumedAfter({ sessions, exit }: WrappedCommand, { id, activity }: SessionFacts): boolean {
  return exit !== null && isAfter(activity.promptAt, exit.at) && sessions.includes(id);
}

/**
 * The command that a session runs beneath. A headless session too short for its client to be seen is taken to be the
 * command's if it began in its folder.
 */
function commandAbove(session: SessionFacts, commands: WrappedCommand[]): WrappedCommand | undefined {
  const during = commands.filter(
    ({ exit }) => !exit || !isAfter(latest(lastEvent(session), startOf(session)), exit.at + AFTERMATH),
  );
  const mayBeAbove = ({ startedAt, exit, strangers, cwd, host }: WrappedCommand): boolean =>
    startedAt <= startOf(session) &&
    startOf(session) <= (exit?.at ?? Infinity) &&
    !strangers.includes(session.id) &&
    host === session.host &&
    holds(cwd, session.cwd);
  return (
    during.findLast(({ sessions }) => sessions.includes(session.id)) ??
    (isHeadless(session) ? during.findLast(mayBeAbove) : undefined)
  );
}

/**
 * A session that only opens the run of the agents beneath a command. What the command prints is no progress of theirs.
 */
function openingSessionOf(command: WrappedCommand): SessionFacts {
  const { id, name, cwd, hostId, host, startedAt } = command;
  const activity = { ...emptyActivity(), isHeadless: true, closed: true, eventStamp: startedAt };
  return {
    ...NO_DETAILS,
    id,
    source: 'commands',
    hostId,
    host,
    cwd,
    startedAt,
    command,
    agent: { id: 'command', name },
    title: name,
    client: null,
    activity: { ...activity, firstEventAt: startedAt, lastEventAt: startedAt, promptAt: startedAt },
    hasTranscript: true,
    isOutOfReach: true,
  };
}

/**
 * A session for a command without agents: one long call, whose output is its progress and which may be silent for
 * `patience`.
 */
function soleSessionOf(command: WrappedCommand, patience: number, now: number): SessionFacts {
  const { name, startedAt, outputAt, exit } = command;
  const session = openingSessionOf(command);
  const provenAt = exit?.code === 0 ? exit.at : (exit?.at ?? now) >= startedAt + TRIAL ? startedAt + TRIAL : null;
  const progressAt = provenAt === null ? null : Math.max(provenAt, outputAt ?? 0);
  const lastEventAt = exit?.at ?? progressAt ?? startedAt;
  const call = { id: '', tool: name, action: '', asks: null, effect: 'delegate', command: null } as const;
  return {
    ...session,
    activity: {
      ...session.activity,
      progressAt,
      progressStamp: progressAt ?? 0,
      calledToolAt: progressAt,
      lastEventAt,
      eventStamp: lastEventAt,
      turn: exit && !hasFailed(command) ? 'ended' : 'open',
      closed: exit !== null,
      interrupted: exit?.isByCtrlC ?? false,
      calls: exit ? [] : [{ ...call, startedAt: lastEventAt, timeoutMs: patience }],
    },
  };
}
