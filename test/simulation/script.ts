import { DateTime } from 'luxon';

// A night's script: what happens, in whole minutes since arming, with no word of the engine's.

export const GRACE = 5;
export const STALL = 20;
export const SILENCE = 120;
export const REPAGE = 30;
export const CAP = 3;
export const NUDGES = 3;

/** Half of these evenings come before a change of daylight saving time. */
const EVENINGS = [
  ['UTC', '2026-06-10'],
  ['Asia/Kolkata', '2026-01-15'],
  ['America/Chicago', '2026-07-04'],
  ['Europe/Berlin', '2026-03-28'],
  ['Europe/Berlin', '2026-10-24'],
  ['America/Chicago', '2026-10-31'],
];

function generator(seed) {
  let state = seed * 0x9e3779b1;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return { between, chance: (odds) => next() < odds, pick: (list) => list[between(0, list.length - 1)] };
}

/** `stoppedAt` is when the owner would call it stopped, and `dueAt` when its page is promised. Both are null if harmless. */
function episodeOf(random, from) {
  const lasting = (wait) => ({
    stoppedAt: from,
    dueAt: from + wait,
    to: random.chance(0.5) ? Infinity : from + random.between(wait + 1, 150),
  });
  const kind = random.pick([
    'outage',
    'retry-loop',
    'prompt',
    'crash',
    'hang',
    'error-loop',
    'limit',
    'wake-up',
    'blip',
    'pause',
    'finish',
  ]);
  if (kind === 'blip') return { kind, from, to: from + random.between(1, GRACE - 1), stoppedAt: null, dueAt: null };
  if (kind === 'pause') return { kind, from, to: from + random.between(7, STALL - 1), stoppedAt: null, dueAt: null };
  if (kind === 'finish') return { kind, from, to: Infinity, stoppedAt: null, dueAt: null };
  if (kind !== 'limit' && kind !== 'wake-up')
    return { kind, from, ...lasting(kind === 'hang' || kind === 'error-loop' ? STALL : GRACE) };
  const backAt = from + random.between(20, 200);
  return random.chance(0.6)
    ? { kind, from, backAt, to: backAt + random.between(0, 2), stoppedAt: null, dueAt: null }
    : { kind, from, backAt, to: Infinity, stoppedAt: backAt, dueAt: backAt + GRACE };
}

/** Switches nudging and a judge on for some nights, and settles what each would meet. */
function withRemedies(script, random) {
  const nudging = random.chance(0.3) ? random.pick(['arrives', 'arrives', 'cannot arrive']) : null;
  const judge = random.chance(0.3) ? random.pick(['answers', 'answers', 'is down', 'hangs']) : null;
  for (const episode of script.sessions.flatMap(({ episodes }) => episodes)) {
    const { kind, from } = episode;
    if (kind === 'finish' && judge === 'answers') {
      episode.verdict = random.pick(['FINE', 'DONE', 'NEEDS_NUDGE', 'ESCALATE']);
      if (episode.verdict === 'NEEDS_NUDGE' || episode.verdict === 'ESCALATE')
        Object.assign(episode, { stoppedAt: from, dueAt: from + GRACE });
    }
    episode.isLoggedOut = kind === 'outage' && random.chance(0.2);
    const isCurable = ['outage', 'blip', 'retry-loop', 'limit'].includes(kind) || episode.verdict === 'NEEDS_NUDGE';
    if (!nudging || !isCurable || episode.isLoggedOut) continue;
    episode.nudgeableFrom = episode.backAt ?? from;
    // From then on, a nudge brings it back to work.
    episode.curableFrom = episode.nudgeableFrom + (kind === 'retry-loop' ? Infinity : random.pick([0, 2, 6, Infinity]));
  }
  const settings = { ...script.settings, nudge: { enabled: nudging !== null } };
  if (judge) settings.judge = { type: 'command', command: 'judge' };
  return { ...script, settings, nudging, judge };
}

export function scriptOf(seed) {
  return withRemedies(unaidedScriptOf(seed), generator(-seed));
}

function unaidedScriptOf(seed) {
  const random = generator(seed);
  const [zone, date] = random.pick(EVENINGS);
  const [startHour, endHour] = random.pick([
    [0, 8],
    [23, 7],
  ]);
  const armed = DateTime.fromISO(`${date}T22:00`, { zone });
  const minuteOf = (hour) =>
    armed
      .plus({ days: hour < 22 ? 1 : 0 })
      .set({ hour })
      .diff(armed, 'minutes').minutes;
  const window = { from: minuteOf(startHour), to: minuteOf(endHour) };
  const isHealthy = random.chance(0.2);

  const sessions = Array.from({ length: random.between(1, 3) }, (_, index) => {
    const episodes = [];
    for (
      let from = random.between(25, 700);
      from < window.to - 30;
      from = episodes.at(-1).to + random.between(REPAGE + 45, 500)
    ) {
      const episode = episodeOf(random, from);
      const fallsTonight = (episode.backAt ?? 0) < window.to - 70;
      const isHarmless = episode.dueAt === null && episode.kind !== 'finish';
      episodes.push(
        fallsTonight && (isHarmless || !isHealthy)
          ? episode
          : { kind: 'pause', from, to: from + 7, stoppedAt: null, dueAt: null },
      );
    }
    return { id: `s${index}`, pace: random.between(1, 6), episodes };
  });

  const sometime = (odds, shortest, longest) => {
    const from = random.between(window.from, window.to - 70);
    return random.chance(odds) ? [{ from, to: from + random.between(shortest, longest) }] : [];
  };
  const [setBack] = sometime(0.1, 2, 50);
  return {
    seed,
    random,
    armedAt: armed.toMillis(),
    settings: { timeZone: zone, windowStartHour: startHour, windowEndHour: endHour },
    // Setting the clock back makes the window last longer.
    window: { ...window, to: window.to + (setBack ? setBack.to - setBack.from : 0) },
    setBack: setBack ? { at: setBack.from, by: setBack.to - setBack.from } : null,
    sessions,
    role: random.chance(0.25) ? 'check' : 'tray',
    sleeps: setBack ? [] : sometime(0.15, 25, 60),
    offline: sometime(0.25, 1, 40),
    crashOdds: random.pick([0, 0, 0.03, 0.1]),
    isSlow: random.chance(0.3),
    wristAfter: random.pick([0, 3]),
    owner: random.pick(['acknowledges', 'acknowledges', 'snoozes', 'sleeps on']),
  };
}

export const within = (minute, ...spans) => spans.flat().some(({ from, to }) => from <= minute && minute < to);
