import { isAfter, latest } from '../../base/time.ts';
import type { Roll, RunState } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { dismissMission, sumUp } from './lifecycle.ts';

/** Talk is not work: once any run has called a tool, those that have called none do not count. */
export function isAnyToolCalled({ runs }: Pick<Roll, 'runs'>): boolean {
  return runs.some(({ role, calledToolAt }) => (role === 'watched' || role === 'finished') && calledToolAt !== null);
}

export function areAllFinished(draft: Draft, roll: Roll): boolean {
  const skipsTalk = isAnyToolCalled(roll) || draft.mission?.summedUpAt != null;
  const isOnlyTalk = ({ role, calledToolAt, ended, pendingFault, upcomingFault }: RunState): boolean =>
    skipsTalk && role !== 'finished' && calledToolAt === null && ended !== null && !pendingFault && !upcomingFault;
  // It may have stopped short just before arming.
  const hasWork = ({ hasWorked, ended, pendingFault, upcomingFault }: RunState): boolean =>
    hasWorked || (ended !== null && (pendingFault ?? upcomingFault) !== null);
  const workers = roll.runs.filter(
    (run) => (run.role === 'finished' || (run.role === 'watched' && hasWork(run))) && !isOnlyTalk(run),
  );
  // A finished run's talk, such as a headless session's summary, does not finish a night in which others call tools.
  const counts = ({ calledToolAt }: RunState): boolean => calledToolAt !== null || !isAnyToolCalled(roll);
  return workers.some(counts) && workers.every((run) => run.role === 'finished' || isCalledOff(run, roll));
}

/** Nobody asked for a mission that armed itself, or that `run` armed, to watch the rest that its owner brought about. */
function isCalledOff({ ended, facts, pendingFault }: RunState, { mission }: Roll): boolean {
  if (pendingFault || !mission?.armedBy) return false;
  return facts.command?.exit?.isByCtrlC || (mission.armedBy === 'evening' && ended?.isAttended === true);
}

/** Makes the mission quiet when all its work is finished, and wakes it for new work. */
export function followQuiet(draft: Draft<'mission' | 'dismissedMarker'>, roll: Roll): Roll {
  const { mission } = draft;
  if (!mission || !roll.mission) return roll;
  const isQuiet = areAllFinished(draft, roll) && !roll.runs.some((run) => mayGoOn(run, roll));
  const commands = roll.runs.flatMap(({ member, facts }) => (member && facts.command) ?? []);
  const haveCommandsGone = commands.length > 0 && commands.every(({ exit, hasLeftovers }) => exit && !hasLeftovers);
  if (isQuiet && roll.mission.armedBy === 'run' && haveCommandsGone)
    return dismissMission(draft, roll, commands.every(({ exit }) => exit?.isByCtrlC) ? 'disarmed' : 'finished');

  if (isQuiet !== mission.isQuiet) roll.events.push({ event: isQuiet ? 'quiet' : 'woken' });
  if (mission.isQuiet && !isQuiet) mission.wokeAt = roll.now;
  mission.isQuiet = isQuiet;
  // New work may begin and finish between two checks.
  const workBeganAt = latest(
    ...roll.runs.map(({ member, facts }) => member && latest(facts.activity.workPromptAt, facts.command?.startedAt)),
  );
  const isNews = mission.summedUpAt === null || isAfter(workBeganAt, mission.summedUpAt);
  if (isQuiet && isNews) sumUp(mission, roll, 'is finished. It stays armed for new work.');
  return { ...roll, mission: { ...roll.mission, isQuiet } };
}

/** Another session may follow a headless or a wrapped one, and background work may wake one that only the judge called finished. */
function mayGoOn({ role, member, status, mayGoOnUntil, calledToolAt, facts }: RunState, roll: Roll): boolean {
  if (role !== 'finished' || (calledToolAt === null && isAnyToolCalled(roll))) return false;
  return (
    isAfter(mayGoOnUntil, roll.now) ||
    facts.command?.exit === null ||
    (member?.triage?.verdict === 'DONE' && status.cause === 'background')
  );
}
