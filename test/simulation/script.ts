import { DateTime } from 'luxon';
import { generator } from './random.ts';
import { addTwists } from './twists.ts';

// A night's script: what happens, in whole minutes since arming, with no word of the engine's.

export const GRACE = 5;
export const STALL = 20;
export const SILENCE = 120;
export const REPAGE = 30;
export const CAP = 3;
export const QUICK_NUDGES = 3;
export const RETRY_EVERY = 10;
export const PATIENCE = 120;
export const LONGEST_BACKOFF = 5;

export const within = (minute, spans) => spans.some(({ from, to }) => from <= minute && minute < to);

/** Half of these evenings come before a change of daylight saving time. */
const EVENINGS = [
  ['UTC', '2026-06-10'],
  ['Asia/Kolkata', '2026-01-15'],
  ['America/Chicago', '2026-07-04'],
  ['Europe/Berlin', '2026-03-28'],
  ['Europe/Berlin', '2026-10-24'],
  ['America/Chicago', '2026-10-31'],
];

const ERRORS = ['outage', 'outage', 'logged-out', 'refusal', 'retry-loop', 'limit', 'wake-up'];
const STOPS = ['dialog', 'crash', 'crash', 'hang', 'subagent-hang', 'error-loop', 'polling'];
const SHORT_ENDINGS = ['question', 'blocked', 'paused', 'needs-you'];
const LAST_ENDINGS = ['finished', 'finished', 'done', 'unclear', 'escape'];
const HARMLESS = ['subagent', 'clear'];
const INTERACTIVE_KINDS = [...ERRORS, ...STOPS, ...SHORT_ENDINGS, ...LAST_ENDINGS, ...HARMLESS];
const LOOP_KINDS = ['outage', 'crash', 'hang', 'error-loop', 'subagent', 'loop-stop', 'loop-stop', 'question', 'done'];

/** Three times a longer pause would outlast the silence rule, and two rules would speak for one stop. */
const LONGEST_LOOP_PAUSE = 35;

/** An episode is a time in which a run does something else than plain work. Many end just before they would page. */
function episodeOf(random, from, isLoop) {
  const kind = random.pick(isLoop ? LOOP_KINDS : INTERACTIVE_KINDS);
  if (LAST_ENDINGS.includes(kind)) return { kind, from, to: Infinity };
  if (kind === 'clear') return { kind, from, to: from + 1 };
  if (kind === 'subagent') return { kind, from, to: from + random.between(25, 150) };
  if (kind === 'limit' || kind === 'wake-up') {
    const backAt = from + random.between(20, 200);
    return { kind, from, backAt, to: random.chance(0.6) ? backAt + random.between(0, 2) : Infinity };
  }
  const lengths = [random.between(1, GRACE), random.between(GRACE, STALL), random.between(STALL, 150), Infinity];
  const episode = { kind, from, to: from + random.pick([...lengths, Infinity]) };
  if (kind !== 'crash') return episode;
  return { ...episode, strayAfter: random.pick([2, 4, null]), isResumed: random.chance(0.5) };
}

function runOf(random, name, window) {
  const isLoop = random.chance(0.25);
  const episodes = [];
  // A loop needs three sessions to be one, and a count of pages needs half an hour to be forgotten.
  let from = random.between(isLoop ? 130 : 25, 620);
  while (from < window.to - 30) {
    const episode = episodeOf(random, from, isLoop);
    if (!(episode.backAt > window.to - 70)) episodes.push(episode);
    from = episode.to + random.between(REPAGE + 60, 400);
  }
  return { name, isLoop, pace: random.between(1, 12), longestPause: random.pick([0, 3, 9]), episodes };
}

/** The agents sleep with the machine, and go on a minute after it wakes. */
function putOffBySleep(runs, sleeps) {
  const awake = (minute) => 1 + (sleeps.find(({ from, to }) => from <= minute && minute <= to)?.to ?? minute - 1);
  for (const { episodes, isLoop } of runs) {
    for (const episode of episodes) {
      const delay = awake(episode.from) - episode.from;
      episode.from += delay;
      if (episode.backAt) episode.backAt += delay;
      episode.to = awake(episode.to + delay);
      if (isLoop && episode.kind !== 'subagent' && episode.to - episode.from > LONGEST_LOOP_PAUSE)
        episode.to = Infinity;
    }
    episodes.length = episodes.findIndex(({ to }) => to === Infinity) + 1 || episodes.length;
  }
}

/** What goes wrong around the agents. It mostly strikes while something else is going on. */
function mishapsOf(random, runs, window, lookEvery) {
  const starts = runs.flatMap(({ episodes }) => episodes.map(({ from, backAt }) => backAt ?? from));
  const sometime = (odds, shortest, longest) => {
    const near = random.chance(0.7) ? random.pick(starts) + random.between(-10, 25) : Number.NaN;
    const from = near >= window.from && near < window.to - 70 ? near : random.between(window.from, window.to - 70);
    return random.chance(odds) ? [{ from, to: from + random.between(shortest, longest) }] : [];
  };
  const none = { sleeps: [], offline: [], diskFails: [], setBack: null, crashOdds: 0 };

  // What is lost when neither the disk nor the process keeps it is a known limit, and no promise.
  const diskFails = sometime(0.1, 10, 300);
  if (diskFails.length > 0 && lookEvery > 1) return { ...none, diskFails };
  // Sessions that come and go between two checks, while the clock is set back, cannot be put in order.
  const [setBack] = sometime(lookEvery > 1 && runs.some(({ isLoop }) => isLoop) ? 0 : 0.08, 2, 50);
  // A sleep that falls between two scheduled checks cannot be known.
  const sleeps = sometime(0.3, 3, 25).map(({ from, to }) => {
    const early = from % lookEvery;
    return { from: from - early, to: to - early };
  });
  return {
    diskFails,
    sleeps: setBack ? [] : sleeps,
    setBack: setBack ? { at: setBack.from, by: setBack.to - setBack.from } : null,
    offline: sometime(0.25, 1, 40),
    crashOdds: diskFails.length > 0 ? 0 : random.pick([0, 0, 0.05, 0.15]),
  };
}

export const REMEDIES = {
  none: {},
  'quick nudges': { nudge: { enabled: true } },
  'nudges through an outage, and restarts': {
    nudge: { enabled: true, retryEveryMinutes: RETRY_EVERY, patienceMinutes: PATIENCE },
    restart: { enabled: true },
  },
};

/** Switches remedies and a judge on for some nights, and settles what each would meet. */
function remediesOf(random, runs, { crashOdds }) {
  const remedies = random.pick(['none', ...Object.keys(REMEDIES)]);
  const nudging = remedies === 'none' ? null : random.chance(0.8) ? 'arrives' : random.pick(['has no way', 'is lost']);
  const judge = random.chance(0.3) ? random.pick(['answers', 'answers', 'is down', 'hangs']) : null;
  for (const episode of runs.flatMap(({ episodes, isLoop }) => (isLoop ? [] : episodes))) {
    const { kind, from, backAt = from } = episode;
    // After a crash the judge and the closing question race, and either may settle an unclear ending.
    if (judge === 'answers' && (kind === 'finished' || (kind === 'unclear' && !(nudging && crashOdds > 0))))
      episode.verdict = random.pick(['FINE', 'DONE', 'NEEDS_NUDGE', 'ESCALATE']);
    if (kind === 'unclear') episode.closingAnswer = random.pick(['done', 'needs-you', 'unclear', 'works on']);
    if (kind === 'crash') episode.restart = random.pick(['works', 'works', 'is refused', 'does nothing']);
    // From then on, a nudge brings it back to work.
    episode.curableFrom = backAt + (kind === 'retry-loop' ? Infinity : random.pick([0, 2, 6, 40, 90, Infinity]));
  }
  return { remedies, nudging, judge };
}

export function scriptOf(seed) {
  const random = generator(seed);
  const [timeZone, date] = random.pick(EVENINGS);
  const [windowStartHour, windowEndHour] = random.pick([
    [0, 8],
    [23, 7],
  ]);
  const armed = DateTime.fromISO(`${date}T22:00`, { zone: timeZone, locale: 'en-US' });
  const minuteOf = (hour) => (armed.plus({ days: hour < 22 ? 1 : 0 }).set({ hour }) - armed) / 60_000;
  const window = { from: minuteOf(windowStartHour), to: minuteOf(windowEndHour) };

  const runs = Array.from({ length: random.between(1, 3) }, (_, index) => runOf(random, `run${index}`, window));
  const lookEvery = random.chance(0.8) ? 1 : random.pick([5, 15, 15]);
  const mishaps = mishapsOf(random, runs, window, lookEvery);
  putOffBySleep(runs, mishaps.sleeps);
  const isForgetful = lookEvery > 1 && mishaps.diskFails.length > 0;
  const { remedies = 'none', nudging, judge } = isForgetful ? {} : remediesOf(random, runs, mishaps);
  const whenIdle = random.pick(['page', 'page', 'page-unless-finished', 'page-unless-finished', 'notify']);
  const armsAgainAt = random.between(30, window.to - 70);
  const mayArmAgain = !isForgetful && !mishaps.setBack && !within(armsAgainAt, mishaps.sleeps);

  const script = {
    seed,
    random,
    armedAt: armed.toMillis(),
    settings: {
      timeZone,
      windowStartHour,
      windowEndHour,
      whenIdle,
      ...REMEDIES[remedies],
      judge: judge ? { type: 'command', command: 'judge' } : undefined,
    },
    // Setting the clock back makes the paging hours last longer.
    window: { ...window, to: window.to + (mishaps.setBack?.by ?? 0) },
    runs,
    /** 1 is the tray, and more is a scheduled check. */
    lookEvery,
    ...mishaps,
    isForgetful,
    remedies,
    nudging,
    judge,
    armsAgain: mayArmAgain && random.chance(0.25) ? { at: armsAgainAt, isAfresh: random.chance(0.4) } : null,
    isSlow: lookEvery === 1 && random.chance(0.3),
    wristAfter: random.pick([0, 3]),
    owner: isForgetful ? 'sleeps on' : random.pick(['acknowledges', 'taps the phone', 'snoozes', 'sleeps on']),
  };
  return { ...script, ...addTwists(script) };
}
