import { CAP, GRACE, NUDGES, REPAGE, SILENCE, STALL, within } from './script.ts';

// What the promises require of a night, worked out from its script alone.

const SHOCK_PERIOD = 8 * 60;
const LONGEST_BACKOFF = 5;

const episodesOf = ({ sessions }) =>
  sessions.flatMap(({ id, episodes }) => episodes.map((episode) => ({ id, ...episode })));
const names = ({ message }, id) => message.sessions.some((session) => session.id === id);
const lastProgress = (seen, minute) => seen.progress.findLast((at) => at <= minute);
/** Times that were written before the clock was set back are in doubt by that much. */
const doubt = ({ setBack }, minute) => (setBack && minute >= setBack.at ? setBack.by + GRACE + 1 : 0);

const isAllDone = ({ sessions }) => sessions.every(({ episodes }) => episodes.at(-1)?.verdict === 'DONE');

/** The faults that should page: each session's own, and the silence after all have finished. */
function faultsOf(script, seen) {
  const episodes = episodesOf(script);
  const own = episodes.filter(({ dueAt }) => dueAt !== null);
  const isAtRest = (last) => last?.kind === 'finish' && last.dueAt === null;
  const allFinished = script.sessions.every(({ episodes }) => isAtRest(episodes.at(-1))) && !isAllDone(script);
  const quietFrom = seen.progress.at(-1);
  const silence = {
    id: null,
    kind: 'silence',
    from: quietFrom,
    stoppedAt: quietFrom,
    dueAt: quietFrom + SILENCE,
    to: Infinity,
  };
  return allFinished ? [...own, silence] : own;
}

/** From when an acknowledgement covers it. A stall is only a fault once it is due. */
function knownFrom({ kind, stoppedAt, dueAt }) {
  if (kind === 'hang' || kind === 'silence') return dueAt;
  return stoppedAt + ({ 'wake-up': 1, limit: 1, finish: 1, 'error-loop': 4 }[kind] ?? 0);
}

function acknowledgedAt(fault, { answers }) {
  return (
    answers.find(({ minute, until }) => !until && minute >= knownFrom(fault) && minute < fault.to)?.minute ?? Infinity
  );
}

/** The latest minute at which its first page may arrive, given all that stood in the way. */
function deadlineOf(fault, script, seen) {
  const step = script.role === 'check' ? 5 : 1;
  const obstacles = [
    ...script.sleeps.map(({ from, to }) => ({ from, to: to + GRACE + step })),
    ...script.offline.map(({ from, to }) => ({ from, to: to + LONGEST_BACKOFF })),
    ...seen.crashes.map(({ from, to }) => ({ from, to: to + 1 })),
    ...seen.answers.filter(({ until }) => until).map(({ minute, until }) => ({ from: minute, to: until })),
  ].sort((a, b) => a.from - b.from);
  // A page may wait for nudges, but no longer than for a stall.
  const dueAt = fault.nudgeableFrom === undefined ? fault.dueAt : knownFrom(fault) + STALL;
  let deadline = Math.max(dueAt, script.window.from) + (fault.kind === 'silence' ? 5 : step);
  deadline += doubt(script, deadline);
  for (const { from, to } of obstacles) {
    if (from <= deadline && to >= fault.stoppedAt) deadline = Math.max(deadline, to + 5);
  }
  return deadline;
}

function firstPageFor(fault, seen) {
  const mayJoinFrom = fault.dueAt - GRACE;
  const isFor = (send) => send.minute >= mayJoinFrom && send.minute < fault.to;
  const pages = seen.sends.filter((send) => send.pager === 'phone' && send.status === 'delivered' && isFor(send));
  // A fault that comes within the grace of an unacknowledged page joins it.
  const isJoined = (send) => !seen.answers.some(({ minute }) => minute >= send.minute && minute <= fault.dueAt);
  return pages.find((send) => fault.id === null || names(send, fault.id) || isJoined(send));
}

function missedPages(script, seen) {
  return faultsOf(script, seen).flatMap((fault) => {
    const deadline = deadlineOf(fault, script, seen);
    const isOwed = deadline < Math.min(fault.to, script.window.to, acknowledgedAt(fault, seen));
    const page = firstPageFor(fault, seen);
    return isOwed && !(page?.minute <= deadline)
      ? [`late page: ${fault.id} ${fault.kind} was owed by ${deadline}, and came at ${page?.minute}`]
      : [];
  });
}

function unfoundedSends(script, seen) {
  const faults = faultsOf(script, seen);
  const episodes = episodesOf(script);
  return seen.sends.flatMap((send) => {
    const { minute, pager, message } = send;
    const slack = doubt(script, minute);
    const standing = faults.filter(
      (fault) => fault.dueAt <= minute && minute < fault.to && (fault.id === null || names(send, fault.id)),
    );
    const isAwaited = episodes.some(({ from, backAt }) => from <= minute && minute < backAt);
    const isSilent =
      /no progress/.test(message.reason) &&
      minute - lastProgress(seen, minute) >= SILENCE - slack &&
      !isAwaited &&
      !isAllDone(script);
    const answers = seen.answers.filter((answer) => answer.minute <= minute);
    const isAnswered = (fault) => acknowledgedAt(fault, seen) + slack <= minute && !answers.some(({ until }) => until);

    const problem =
      (!within(minute, script.window) && 'page outside the window') ||
      (standing.length === 0 && !isSilent && 'false page') ||
      (answers.some(({ until }) => minute < until) && answers.at(-1).until && 'page during a snooze') ||
      (standing.length > 0 && standing.every(isAnswered) && 'page after an acknowledgement');
    return problem ? [`${problem}: ${pager} at ${minute}, for ${message.reason}`] : [];
  });
}

function passedLimits(script, seen) {
  const shocks = seen.sends.filter(({ pager, status }) => pager === 'wrist' && status !== 'retry');
  const overBudget = shocks.filter(
    ({ minute }, index) => minute - (shocks[index - 3]?.minute ?? -Infinity) < SHOCK_PERIOD,
  );
  const allowed = CAP + seen.answers.filter(({ until }) => until).length;
  const overCap = faultsOf(script, seen).flatMap((fault) => {
    const isFor = (send) =>
      send.message.sessions.length === 1 && (fault.id === null || names(send, fault.id)) && within(send.minute, fault);
    const pages = seen.sends.filter((send) => send.pager === 'phone' && send.status === 'delivered' && isFor(send));
    // A crash in mid-send may repeat a message, but not a shock.
    const distinct = pages.filter(
      ({ minute }, index) =>
        index === 0 || !seen.crashes.some(({ from }) => from >= pages[index - 1].minute && from <= minute),
    );
    const isDoubled = distinct.some(
      ({ minute }, index) => index > 0 && minute - distinct[index - 1].minute < REPAGE && isUndisturbed(script, seen),
    );
    return [
      ...(distinct.length > allowed ? [`cap passed: ${fault.id} got ${distinct.length} pages`] : []),
      ...(isDoubled ? [`doubled page: ${fault.id}`] : []),
    ];
  });
  return [
    ...overBudget.map(({ minute }) => `shock budget passed at ${minute}`),
    ...overCap,
    ...seen.leftRunning.map((minute) => `still sounding after the answer at ${minute}`),
  ];
}

function isUndisturbed({ offline, sessions, role, sleeps }, { crashes, answers }) {
  return (
    offline.length + sleeps.length + crashes.length === 0 &&
    sessions.length === 1 &&
    role === 'tray' &&
    !answers.some(({ until }) => until)
  );
}

function wrongRemedies(script, seen) {
  const isSmooth = script.role === 'tray' && !script.setBack && script.sleeps.length + seen.crashes.length === 0;
  const times = (chores, episode) => chores.filter((chore) => chore.episode === episode).length;
  const nudges = seen.nudges.flatMap(({ minute, id, episode }) => {
    if (!(minute >= episode?.nudgeableFrom)) return `forbidden nudge: ${id} at ${minute}, in ${episode?.kind}`;
    return times(seen.nudges, episode) > NUDGES ? `too many nudges: ${id} at ${minute}` : [];
  });
  const questions = seen.questions.flatMap(({ minute, id, episode }) => {
    if (episode?.kind !== 'finish') return `needless question: ${id} at ${minute}, in ${episode?.kind}`;
    const isRepeated = isSmooth && times(seen.questions, episode) > 1;
    return isRepeated ? `repeated question: ${id} at ${minute}` : [];
  });
  const wakings = episodesOf(script).flatMap((episode) => {
    const isSoonCured = isSmooth && script.nudging === 'arrives' && episode.curableFrom <= episode.nudgeableFrom + 6;
    const isFor = (send) =>
      within(send.minute, { ...episode, to: episode.to + 1 }) &&
      send.message.sessions.length === 1 &&
      names(send, episode.id);
    return isSoonCured && seen.sends.some(isFor) ? `woken before nudging: ${episode.id} ${episode.kind}` : [];
  });
  return [...nudges, ...questions, ...wakings];
}

export function brokenPromises(script, seen) {
  return [missedPages, unfoundedSends, passedLimits, wrongRemedies].flatMap((check) => check(script, seen));
}

/** The plain rule: the newest write of any kind is over 120 minutes old, looked at every 15, with the same cap. */
function plainPages(script, seen) {
  const pages = [];
  for (let minute = 0, run = []; minute < script.window.to; minute += 15) {
    if (!within(minute, script.window) || within(minute, script.sleeps, script.offline)) continue;
    if (minute - seen.writes.findLast((at) => at <= minute) <= SILENCE) run = [];
    else if (run.length < CAP && minute - (run.at(-1) ?? -Infinity) >= REPAGE) pages.push(run[run.push(minute) - 1]);
  }
  return pages;
}

/**
 * For each rule: of the faults that stood for half an hour past their due time inside the window, how many got no page
 * while they stood, and how many of those a nudge ended; the pages sent while nothing had stopped; and the minutes
 * from the stop, or the window's start.
 */
export function compare(script, seen) {
  const { window } = script;
  const faults = faultsOf(script, seen);
  const delivered = seen.sends.filter(({ status }) => status === 'delivered').map(({ minute }) => minute);
  // An owner who was woken for another fault may have acknowledged this one before its own page.
  const isAnsweredUnpaged = (fault) =>
    acknowledgedAt(fault, seen) < Infinity &&
    !delivered.some((minute) => minute >= fault.stoppedAt && minute <= acknowledgedAt(fault, seen));
  const counted = faults.filter(
    (fault) => Math.max(fault.dueAt, window.from) + 30 <= Math.min(fault.to, window.to) && !isAnsweredUnpaged(fault),
  );
  const hasFinished = (minute) => episodesOf(script).some(({ kind, from }) => kind === 'finish' && from <= minute);
  const score = (pages, nudges) => {
    const waits = counted.map((fault) => {
      const page = pages.find((minute) => minute >= fault.stoppedAt && minute < fault.to);
      return page === undefined ? null : page - Math.max(fault.stoppedAt, window.from);
    });
    const isFalse = (minute) =>
      !faults.some(({ stoppedAt, to }) => stoppedAt <= minute && minute < to) && !hasFinished(minute);
    return {
      faults: counted.length,
      waits: waits.filter((wait) => wait !== null),
      revived: counted.filter(
        ({ id, to }, index) => waits[index] === null && nudges.some((nudge) => nudge.id === id && nudge.minute === to),
      ).length,
      falsePages: pages.filter(isFalse).length,
    };
  };
  return { ours: score(delivered, seen.nudges), plain: score(plainPages(script, seen), []) };
}
