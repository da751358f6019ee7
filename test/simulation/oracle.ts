import {
  dueTimeOf,
  episodesOf,
  faultsOf,
  hasSlowTries,
  isDeclined,
  isNudgeable,
  isRestartable,
  isStoppedAsRunaway,
} from './faults.ts';
import { CAP, GRACE, LONGEST_BACKOFF, PATIENCE, QUICK_NUDGES, REPAGE, RETRY_EVERY, within } from './script.ts';
import { repeatedDeclines, wrongAnswers, wrongBeats, wrongStops } from './twist-checks.ts';

// What the promises require of a night. Each check returns what was broken, in words.

const SHOCKS = 3;
const SHOCK_PERIOD = 8 * 60;
const JUDGED = ['question', 'blocked', 'paused', 'finished', 'clear'];

export function brokenPromises(script, seen) {
  const night = readNight(script, seen);
  const ofPages = [missedPages, missedShocks, unfoundedSends, passedLimits, repeatedDeclines, wrongBeats];
  const ofRemedies = [wrongNudges, wrongRestarts, wrongQuestions, wrongAnswers, wrongStops, needlessWakings];
  return [...ofPages, ...ofRemedies].flatMap((check) => check(night));
}

export function readNight(script, seen) {
  const faults = faultsOf(script, seen).map((fault) => ({ ...fault, ...answerTo(fault, seen) }));
  const [pages, shocks] = ['phone', 'wrist'].map((name) => seen.sends.filter(({ pager }) => pager === name));
  const obstacles = obstaclesOf(script, seen);
  const isDisturbed = (from, to) => obstacles.some((obstacle) => obstacle.from <= to && obstacle.to >= from);
  return { script, seen, faults, pages, shocks, obstacles, isDisturbed };
}

/** An acknowledgement covers exactly what was shown. */
function answerTo(fault, { answers }) {
  const answer = answers.find(
    ({ minute, shownAt = minute, covers }) => covers.includes(fault.run) && within(shownAt, [fault]),
  );
  return { answeredAt: answer?.minute ?? Infinity };
}

/** The times in which no page can be expected. */
function obstaclesOf({ sleeps, offline, diskFails, isForgetful, setBack, lookEvery }, { crashes, answers }) {
  return [
    ...sleeps.map(({ from, to }) => ({ from, to: to + lookEvery + GRACE })),
    ...offline.map(({ from, to }) => ({ from, to: to + LONGEST_BACKOFF })),
    ...crashes.map(({ from, to }) => ({ from, to: to + lookEvery })),
    ...answers.filter(({ until }) => until).map(({ minute, until }) => ({ from: minute, to: until })),
    // The checks that saved nothing look like a gap in watching.
    ...(isForgetful ? diskFails.map(({ to }) => ({ from: to, to: to + lookEvery + GRACE })) : []),
    ...(setBack ? [{ from: setBack.at, to: setBack.at + lookEvery + GRACE }] : []),
  ].sort((a, b) => a.from - b.from);
}

/** Times that were written before the clock was set back are in doubt by that much. */
function doubtAt({ setBack, lookEvery }, minute) {
  return setBack && minute >= setBack.at ? setBack.by + lookEvery : 0;
}

/** The last minute for something that is owed at `owedAt`, given all that stood in its way. */
function deadlineOf({ script, obstacles }, owedAt) {
  let deadline = Math.max(owedAt, script.window.from) + script.lookEvery;
  deadline += doubtAt(script, deadline);
  for (const { from, to } of obstacles) if (from <= deadline) deadline = Math.max(deadline, to + script.lookEvery);
  return deadline;
}

const standsUntil = ({ script }, fault) => Math.min(Math.floor(fault.to), fault.answeredAt, script.window.to);
const isNamedIn = (send, fault) => send.names.includes(fault.run) && within(send.minute, [fault]);

/** A fault pages on time, and again every half hour until it has had its three pages. */
function missedPages(night) {
  const { script, seen, pages } = night;
  return night.faults.flatMap((fault) => {
    const dueAt = Math.max(fault.dueAt, script.window.from);
    const first = deadlineOf(night, fault.owedAt);
    // A fault that falls due within the grace of an unanswered page joins it.
    const isJoined = ({ minute }) =>
      minute <= first && !seen.answers.some((answer) => answer.minute >= minute && answer.minute < dueAt);
    const told = pages.filter((page) => page.minute > dueAt - GRACE && (isNamedIn(page, fault) || isJoined(page)));
    // A shock that was cut short is taken to have landed, and so counts as a page.
    const cutShort = seen.crashes.filter(({ from }) => from >= dueAt && from < told.at(-1)?.minute).length;
    const repeats = told
      .slice(0, Math.max(0, (fault.cap ?? CAP) - 1 - cutShort))
      .map(({ minute }) => deadlineOf(night, Math.max(minute + REPAGE, fault.owedAt)));
    return [first, ...(script.isForgetful ? [] : repeats)].flatMap((deadline, index) =>
      deadline < standsUntil(night, fault) && !(told[index]?.minute <= deadline)
        ? `missed page ${index + 1}: ${fault.run} ${fault.kind} was owed by ${deadline}, and came at ${told[index]?.minute}`
        : [],
    );
  });
}

/** A page that nobody answers goes on to the wristband, while the budget lasts. */
function missedShocks(night) {
  const { script, seen, shocks } = night;
  return night.pages.flatMap((page) => {
    const deadline = deadlineOf(night, page.minute + script.wristAfter + (script.isSlow ? 2 : 0));
    const causes = night.faults.filter((fault) => isNamedIn(page, fault));
    const isAnswered = seen.answers.some(({ minute }) => minute >= page.minute && minute <= deadline);
    // A watchdog that was killed while sending must take it that the shock landed.
    const landed = shocks.filter(({ status }) => status !== 'declined');
    const spent = [...landed.map(({ minute }) => minute), ...seen.crashes.map(({ from }) => from)];
    const isExcused =
      isAnswered ||
      (script.isForgetful && within(deadline, script.diskFails)) ||
      causes.some((fault) => standsUntil(night, fault) <= deadline) ||
      seen.crashes.some(({ from }) => from <= deadline && from > page.minute - REPAGE) ||
      spent.filter((minute) => minute <= deadline).length >= SHOCKS;
    const isReached = shocks.some(({ minute }) => minute >= page.minute - LONGEST_BACKOFF && minute <= deadline);
    return isReached || isExcused ? [] : `missed shock: the page at ${page.minute} was owed one by ${deadline}`;
  });
}

function unfoundedSends({ script, seen, faults }) {
  const snoozes = seen.answers.map(({ minute, until }) => ({ from: minute + 1, to: until }));
  const waking = script.sleeps.map(({ to }) => ({ from: to, to: to + GRACE }));
  return seen.sends.flatMap((send) => {
    const { minute } = send;
    const causes = faults.filter((fault) => isNamedIn(send, fault) && fault.dueAt - doubtAt(script, minute) <= minute);
    const isNewMission = seen.armedAfreshAt <= minute;
    const problem =
      (!within(minute, [script.window]) && 'page outside the paging hours') ||
      (causes.length === 0 && 'false page') ||
      (causes.every(({ answeredAt }) => answeredAt < minute) && 'page after an acknowledgement') ||
      (within(minute, isNewMission ? snoozes.filter(({ from }) => from > seen.armedAfreshAt) : snoozes) &&
        'page during a snooze') ||
      (within(minute, waking) && 'page just after sleep') ||
      (send.isShock && within(minute, script.diskFails) && 'shock that could not be booked');
    return problem ? `${problem}: ${send.pager} at ${minute}, for ${send.reason}` : [];
  });
}

function passedLimits({ script, seen, faults, pages, shocks, isDisturbed }) {
  const given = shocks.filter(({ isShock }) => isShock).map(({ minute }) => minute);
  const overBudget = given.filter((minute, index) => minute - given[index - SHOCKS] < SHOCK_PERIOD);
  // The end of a snooze earns a page, and so does a tap that did not cover the fault.
  const earned = seen.answers.filter(({ until, shownAt }) => until || shownAt).length;
  const overCap = (script.isForgetful ? [] : faults).flatMap((fault) => {
    const isAlone = ({ names }) => new Set(names.filter(Boolean)).size <= 1;
    const own = pages.filter((page) => isNamedIn(page, fault) && isAlone(page)).map(({ minute }) => minute);
    // A crash in mid-send may repeat a message, but not a shock.
    const distinct = own.filter(
      (minute, index) => !seen.crashes.some(({ from }) => from >= own[index - 1] && from <= minute),
    );
    const isEarly = (minute, index) =>
      minute - distinct[index - 1] < REPAGE && !isDisturbed(distinct[index - 1] - script.lookEvery, minute);
    return [
      ...(distinct.length > (fault.cap ?? CAP) + earned
        ? [`cap passed: ${fault.run} got ${distinct.length} pages`]
        : []),
      ...distinct.filter(isEarly).map((minute) => `doubled page: ${fault.run} at ${minute}`),
    ];
  });
  return [
    ...overBudget.map((minute) => `shock budget passed at ${minute}`),
    ...overCap,
    ...seen.stillSounding.map((minute) => `still sounding after the answer at ${minute}`),
  ];
}

/** A nudge that cures an episode falls in its last minute. */
const isDuring = ({ run, minute }, episode) => run === episode.run && episode.from <= minute && minute <= episode.to;

const isSmooth = ({ script, seen }) =>
  script.lookEvery === 1 && !script.setBack && !seen.armedAfreshAt && script.sleeps.length + seen.crashes.length === 0;

const isWokenFor = ({ pages }, episode) =>
  pages.some(({ names, minute }) => names.length === 1 && isDuring({ minute, run: names[0] }, episode));

function wrongNudges(night) {
  const { script, seen } = night;
  const episodes = episodesOf(script);
  const curable = episodes.filter((episode) => isNudgeable(script, episode));
  const unclear = episodes.filter(({ closingAnswer, verdict = 'FINE' }) => closingAnswer && verdict === 'FINE');
  const triesIn = (episode) =>
    seen.nudges.filter((nudge) => isDuring(nudge, episode) && !(nudge.minute < episode.backAt));
  const allowed = script.nudging ? [...curable, ...unclear].flatMap(triesIn) : [];
  // A new mission, or a reset that the clock makes pass twice, begins the tries anew.
  const missions = seen.armedAfreshAt ? 2 : 1;
  const rounds = script.setBack ? 2 : missions;

  const wrong = curable.flatMap((episode) => {
    const { run, from, backAt = from, to, curableFrom } = episode;
    const tries = triesIn(episode);
    const isSlow = hasSlowTries(script, episode);
    const slowTries = isSlow && tries.length > 0 ? (tries.at(-1).minute - backAt) / RETRY_EVERY : 0;
    if (tries.length > QUICK_NUDGES * rounds + slowTries) return `too many nudges: ${run} got ${tries.length}`;

    if (script.nudging !== 'arrives' || !isSmooth(night) || dueTimeOf(script, episode) === null) return [];
    const curedBy = isSlow ? curableFrom + RETRY_EVERY + 1 : curableFrom <= backAt + 6 ? backAt + 9 : Infinity;
    if (curedBy < Math.min(to, script.window.to)) return `not revived: ${run} could have been by ${curedBy}`;
    return curedBy < backAt + PATIENCE && isWokenFor(night, episode) ? `woken before nudging: ${run}` : [];
  });
  return [
    ...seen.nudges
      .filter((nudge) => !allowed.includes(nudge))
      .map(({ run, minute }) => `forbidden nudge: ${run} at ${minute}`),
    ...unclear
      .filter((episode) => triesIn(episode).length > missions * (script.nudging === 'has no way' ? QUICK_NUDGES : 1))
      .map(({ run }) => `closing question repeated: ${run}`),
    ...wrong,
  ];
}

/** Nobody is woken for a dialog that is to be declined, or for a run that is to be stopped. */
function needlessWakings(night) {
  const { script, faults } = night;
  return faults
    .filter((fault) => (isDeclined(script, fault) || isStoppedAsRunaway(script, fault)) && isWokenFor(night, fault))
    .map(({ run, kind }) => `woken needlessly: ${run} ${kind}`);
}

/** Only a client that was killed is restarted, once, and never one that a loop starts. */
function wrongRestarts(night) {
  const { script, seen } = night;
  const killed = episodesOf(script).filter((episode) => isRestartable(script, episode));
  const allowed = killed.map((episode) => seen.restarts.find((restart) => isDuring(restart, episode)));
  const isLeftDead = ({ restart, from, to }) => restart === 'works' && to > from + 2 && isSmooth(night);
  return [
    ...seen.restarts
      .filter((restart) => !allowed.includes(restart))
      .map(({ run, minute }) => `forbidden restart: ${run} at ${minute}`),
    ...killed
      .slice(0, 3)
      .filter(isLeftDead)
      .map(({ run }) => `not restarted: ${run}`),
  ];
}

/** The judge is asked about a turn that ended cleanly, and once. The reply to a nudge is another turn. */
function wrongQuestions(night) {
  const { questions, nudges } = night.seen;
  const episodes = episodesOf(night.script).filter(
    ({ kind, verdict, closingAnswer }) => JUDGED.includes(kind) || verdict || closingAnswer,
  );
  return questions.flatMap((question) => {
    const episode = episodes.find((other) => isDuring(question, other));
    if (!episode) return `needless question: ${question.run} at ${question.minute}`;
    const [asked, nudged] = [questions, nudges].map((all) => all.filter((one) => isDuring(one, episode)).length);
    const isRepeated = isSmooth(night) && asked > 1 + nudged;
    return isRepeated ? `repeated question: ${question.run} at ${question.minute}` : [];
  });
}
