import { isAfter, latest, MINUTE } from '../../base/time.ts';
import { dueTime, lastPageFor, openFaults } from '../model/fault.ts';
import { failureKindOf, kindOf } from '../model/fault-cause.ts';
import type { Mission, PendingFault, Reviewed, RunState, Tracked } from '../model/phases.ts';
import { watchedRuns } from '../model/phases.ts';
import { type Draft, type Fault, type FaultsDraft, newFault } from '../model/state.ts';
import { renewNudges } from '../remedies/nudge.ts';
import { stampsOf } from '../runs/last-seen.ts';
import { lastStep } from '../session/facts.ts';
import {
  applyAcksAndSnoozes,
  isPromptedByPerson,
  joinSilence,
  liftAcksAfterPrompts,
  noteFailureKind,
} from './acknowledge.ts';
import { loggedFaults, reasonOf } from './describe.ts';
import { type EndedFault, tellOfEndings, tellOfNewFaults } from './news.ts';
import { countAfresh, oweNoPage } from './page-count.ts';
import { noticeQuietStops } from './quiet-stops.ts';
import { findSilence, missionProgress } from './silence.ts';

/** Opens, updates and ends faults to match what the runs show, and applies acknowledgements and snoozes. */
export function trackFaults(draft: FaultsDraft, night: Reviewed): Tracked {
  const { mission } = night;
  if (night.isNewMission) draft.faults = [];
  if (night.isNewMission || !mission) draft.snoozedUntil = null;
  liftAcksAfterPrompts(draft, night);

  const concerns = new Map(night.concerns);
  const { hold = null, found } = mission ? findSilence(draft, night, mission) : {};
  if (found) concerns.set(found.key, found.pendingFault);
  const silence = structuredClone(openFaults(draft).find(({ kind }) => kind === 'silence'));
  tellOfEndings(draft, night, endFaults(draft, night, concerns));
  if (mission) {
    const news = [...concerns].flatMap(([key, pendingFault]) =>
      updateFault(draft, night, mission, key, pendingFault, silence),
    );
    tellOfNewFaults(draft, night, news);
  }

  applyAcksAndSnoozes(draft, night);
  noticeQuietStops(night);
  return { faults: openFaults(draft), silenceHold: hold, ...night };
}

function endFaults(draft: FaultsDraft, night: Reviewed, concerns: Map<string, PendingFault>): EndedFault[] {
  const { mission, previousPassAt, now } = night;
  const endings: EndedFault[] = [];
  for (const fault of openFaults(draft)) {
    const pendingFault = concerns.get(fault.key);
    const hasNewRecord = stampOf(night, fault) !== fault.progressStamp;
    const hasProgressed =
      hasNewRecord && isAfter(pendingFault ? pendingFault.progressAt : progressFor(night, fault), fault.progressAt);
    // With the clock set back, a stall or a missed reset only seems not to have happened yet.
    if (mission && !hasNewRecord && fault.acknowledgedAt !== null && isAfter(draft.clockInDoubtUntil, now)) continue;
    if (!hasProgressed && (pendingFault || postponeFault(night, fault))) continue;
    // With a new trouble already there, the old one ended at some time since the last look.
    endFault(draft, night, fault, hasProgressed, pendingFault ? (previousPassAt ?? now) : now);
    endings.push({ fault: { ...fault }, hasProgressed });
  }
  draft.faults = draft.faults.filter(({ endedAt, relapsesUntil }) => endedAt === null || isAfter(relapsesUntil, now));
  return endings;
}

/** A fault ends on evidence. One more line of output or a program's prompt is none, and only buys time. */
function postponeFault(night: Reviewed, fault: Fault): boolean {
  const [run] = fault.kind === 'silence' || !night.mission ? [] : runsOf(night, fault);
  if (run?.role !== 'watched' || !run.upcomingFault || isAfter(run.status.expectedBackAt, night.now)) return false;
  // Only a person answers a dialog.
  if (fault.kind === 'waiting' || isPromptedByPerson(run, fault.since)) return false;
  fault.dueAt = Math.max(fault.dueAt, run.upcomingFault.dueAt);
  return true;
}

/** Returns the fault if it is news. */
function updateFault(
  draft: FaultsDraft,
  night: Reviewed,
  mission: Mission,
  key: string,
  pendingFault: PendingFault,
  silence: Fault | undefined,
): Fault[] {
  const { since, ...current } = {
    ...pendingFault,
    kind: kindOf(pendingFault.why),
    reason: reasonOf([pendingFault], night.clock),
  };
  const known = draft.faults.find((fault) => fault.key === key);
  const fault = known ?? newFault({ ...current, since, key });
  if (!known) draft.faults.push(fault);
  const begins = known?.endedAt !== null || noteFailureKind(night, fault, pendingFault);
  const isNews =
    begins && beginFault(night, fault, pendingFault) && !(silence && joinSilence(fault, pendingFault, silence));
  fault.runSnoozedUntil = runSnoozeOf(night, fault.key, current.kind);

  // Whoever has just armed is awake: they get the notice, and time to act on it.
  const earliest = mission.armedAt + (pendingFault.why.kind === 'silence' ? 0 : night.policy.graceMinutes * MINUTE);
  Object.assign(fault, current, {
    dueAt: Math.max(pendingFault.dueAt, earliest),
    progressStamp: stampOf(night, fault),
  });
  if (!fault.hadGapGrace && isAfter(draft.gapGraceUntil, night.now)) {
    fault.hadGapGrace = true;
    fault.notBefore = latest(fault.notBefore, draft.gapGraceUntil);
  }
  return isNews ? [fault] : [];
}

/** The silence is everyone's, so it waits only while every run is snoozed. */
function runSnoozeOf(night: Reviewed, key: string, kind: string): number | null {
  const runs = watchedRuns(night).filter((run) => kind === 'silence' || run.key === key);
  return runs.length > 0 ? Math.min(...runs.map(({ member }) => member?.snoozedUntil ?? 0)) || null : null;
}

function progressFor(night: Reviewed, fault: Fault): number | null {
  const runs = runsOf(night, fault);
  // A run may come back and finish between two looks, and so end the mission.
  const finishedAt = latest(...runs.map(({ role, facts }) => (role === 'finished' ? lastStep(facts) : null)));
  if (!night.mission) return finishedAt;
  return fault.kind === 'silence'
    ? missionProgress(night)
    : latest(finishedAt, ...runs.map(({ progressAt }) => progressAt));
}

function stampOf(night: Reviewed, fault: Fault): number {
  return runsOf(night, fault).reduce((sum, { facts }) => sum + stampsOf(facts).progressStamp, 0);
}

function runsOf({ runs }: Reviewed, fault: Fault): RunState[] {
  return runs.filter(({ key, role }) => (fault.kind === 'silence' ? role !== 'outside' : key === fault.key));
}

/** Opens a new fault, or an ended one again. Only unattended flapping keeps its count and its next page time. */
function beginFault(night: Reviewed, fault: Fault, pendingFault: PendingFault): boolean {
  const { previousPassAt, policy, now } = night;
  const isRelapse =
    fault.endedAt !== null && [null, failureKindOf(pendingFault.why)].includes(fault.why && failureKindOf(fault.why));
  // Whoever was told that it had ended hears once that it has not. One prompt for permission after another is no news.
  const isOldNews = isRelapse && (fault.pagesSent === 0 || fault.acknowledgedAt !== null || fault.relapses > 0);
  const wasAttended = fault.isAttended || runsOf(night, fault).some((run) => isPromptedByPerson(run, fault.since));
  const wasMended = wasAttended && isAfter(pendingFault.progressAt, fault.progressAt);
  if (wasMended) {
    countAfresh(fault);
    fault.isAttended = false;
  }
  fault.relapses = isRelapse && !wasMended ? fault.relapses + 1 : 0;
  // A crash leaves no time of its own, but the process was still there at the last look.
  const { why } = pendingFault;
  const isDeath =
    why.kind === 'status' && (why.state === 'crashed' || (why.state === 'exited' && why.cause === 'background'));
  const notBefore = isDeath && previousPassAt !== null ? previousPassAt + policy.graceMinutes * MINUTE : null;
  renewNudges(fault, night, wasMended);
  Object.assign(fault, pendingFault, { openedAt: now, endedAt: null, hadGapGrace: false, notBefore, restart: null });
  night.events.push({
    event: 'fault',
    id: pendingFault.sessionId,
    ...loggedFaults([pendingFault], night.clock),
    ...(fault.relapses > 0 && fault.pagesSent > 0 && { isRelapse: true }),
  });
  return !isOldNews;
}

function endFault(draft: Draft, night: Reviewed, fault: Fault, hasProgressed: boolean, endedAt: number): void {
  fault.endedAt = endedAt;
  oweNoPage(fault);
  // A hiccup that never came due must not keep a used-up count alive all night.
  if (lastPageFor(draft, fault) || fault.pagesSent === 0 || dueTime(fault) <= night.now)
    fault.relapsesUntil = endedAt + night.policy.repageMinutes * MINUTE;
  // An editor that saves the marker by replacing it must not undo an acknowledgement.
  if (night.mission) Object.assign(fault, { acknowledgedAt: null, acknowledgedKinds: [] });
  fault.isAttended ||= fault.kind === 'waiting';
  night.events.push({
    event: hasProgressed ? 'recovered' : 'unresolved',
    id: fault.sessionId,
    ...loggedFaults([fault], night.clock),
  });
}
