import { isAfter } from '../../base/time.ts';
import type { Roll, Watched } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import { dismissMission } from './lifecycle.ts';

/** Talk is not work: once any run has called a tool, those that have called none do not count. */
export function isAnyToolCalled({ runs }: Pick<Roll, 'runs'>): boolean {
  return runs.some(({ role, calledToolAt }) => (role === 'watched' || role === 'finished') && calledToolAt !== null);
}

export function areAllFinished(roll: Roll): boolean {
  const skipsTalk = isAnyToolCalled(roll);
  const isOnlyTalk = ({ calledToolAt, ended, concern, looming }: Watched): boolean =>
    skipsTalk && calledToolAt === null && ended !== null && !concern && !looming;
  // It may have stopped short just before arming.
  const hasWork = ({ hasWorked, ended, concern, looming }: Watched): boolean =>
    hasWorked || (ended !== null && (concern ?? looming) !== null);
  const workers = roll.runs.filter(
    (run) => (run.role === 'finished' || (run.role === 'watched' && hasWork(run))) && !isOnlyTalk(run),
  );
  return workers.length > 0 && workers.every(({ role }) => role === 'finished');
}

export function disarmWhenAllFinished(draft: Draft<'mission' | 'dismissedMarker'>, roll: Roll): Roll {
  const skipsTalk = isAnyToolCalled(roll);
  // Another session may follow a headless or a wrapped one, and background work may wake one that only the judge called finished.
  const mayGoOn = ({ role, member, status, mayGoOnUntil, calledToolAt, facts }: Watched): boolean =>
    role === 'finished' &&
    !(skipsTalk && calledToolAt === null) &&
    (isAfter(mayGoOnUntil, roll.now) ||
      facts.command?.exit === null ||
      (member?.triage?.verdict === 'DONE' && status.cause === 'background'));
  return areAllFinished(roll) && !roll.runs.some(mayGoOn) ? dismissMission(draft, roll, 'finished') : roll;
}
