import { dueTimeOf, episodesOf } from './faults.ts';
import { readNight } from './oracle.ts';
import { CAP, REMEDIES, REPAGE, SILENCE, within } from './script.ts';

// The figures of docs/figures.md.

/** The plain rule: the newest write of any kind is over 120 minutes old, looked at every 15, with the same cap. */
function plainPages(script, { writes }) {
  const pages = [];
  for (let minute = 0, run = []; minute < script.window.to; minute += 15) {
    if (minute < script.window.from || within(minute, [...script.sleeps, ...script.offline])) continue;
    if (minute - writes.findLast((at) => at <= minute) <= SILENCE) run = [];
    else if (run.length < CAP && minute - (run.at(-1) ?? -Infinity) >= REPAGE) pages.push(run[run.push(minute) - 1]);
  }
  return pages;
}

/**
 * For each rule: of the faults that stood for half an hour after a page was owed, the minutes from the stop to the
 * first page, where one came; and the pages sent while nothing had stopped.
 */
function rulesCompared({ script, seen, faults, pages }) {
  const { window } = script;
  const sent = pages.map(({ minute }) => minute);
  // An owner who was woken for another fault may have acknowledged this one before its own page.
  const isAnsweredUnpaged = ({ stoppedAt, answeredAt }) =>
    answeredAt < Infinity && !sent.some((minute) => minute >= stoppedAt && minute <= answeredAt);
  const counted = faults.filter(
    (fault) =>
      fault.kind !== 'budget' &&
      Math.max(fault.owedAt, window.from) + 30 <= Math.min(fault.to, window.to) &&
      !isAnsweredUnpaged(fault),
  );
  const stops = episodesOf(script).map(({ from, backAt = from, to }) => ({ from: backAt, to: to + 1 }));
  if (seen.overBudgetAt) stops.push({ from: seen.overBudgetAt, to: Infinity });
  const score = (minutes) => ({
    faults: counted.length,
    waits: counted.flatMap(({ stoppedAt, to }) => {
      const page = minutes.find((minute) => minute >= stoppedAt && minute < to);
      return page === undefined ? [] : page - Math.max(stoppedAt, window.from);
    }),
    falsePages: minutes.filter((minute) => !within(minute, stops)).length,
  });
  return { ours: score(sent), plain: score(plainPages(script, seen)) };
}

/** What the night cost its owner: the pages, and the time for which its runs stood still with work left to do. */
function costOf({ script, pages }) {
  const stops = episodesOf(script).filter((episode) => dueTimeOf(script, episode) !== null);
  const minutes = stops.map(({ from, backAt = from, to }) => Math.max(0, Math.min(to, script.window.to) - backAt));
  return { pages: pages.length, hoursLost: minutes.reduce((sum, lost) => sum + lost, 0) / 60 };
}

export function scoresOf(script, seen) {
  const night = readNight(script, seen);
  // Those nights are never given remedies, and repeat their pages.
  return { ...rulesCompared(night), ...costOf(night), remedies: script.isForgetful ? null : script.remedies };
}

const sum = (scores, key) => scores.reduce((total, score) => total + score[key], 0);

function ruleRow(scores) {
  const waits = scores.flatMap(({ waits }) => waits).sort((a, b) => a - b);
  const share = (part) => waits[Math.floor(part * (waits.length - 1))];
  return {
    faults: sum(scores, 'faults'),
    'not paged': sum(scores, 'faults') - waits.length,
    'false pages': sum(scores, 'falsePages'),
    'median min': share(0.5),
    '95th pct min': share(0.95),
  };
}

function remedyRow(nights) {
  const mean = (key) => Number((sum(nights, key) / nights.length).toFixed(1));
  const unbroken = nights.filter(({ pages }) => pages === 0).length;
  return {
    nights: nights.length,
    'pages a night': mean('pages'),
    '% without a page': Math.round((100 * unbroken) / nights.length),
    'hours lost a night': mean('hoursLost'),
  };
}

export function printScores(nights) {
  console.table({
    'Session Watchdog': ruleRow(nights.map(({ ours }) => ours)),
    'The plain rule': ruleRow(nights.map(({ plain }) => plain)),
  });
  const rows = Object.keys(REMEDIES).map((name) => [
    name,
    remedyRow(nights.filter(({ remedies }) => remedies === name)),
  ]);
  console.table(Object.fromEntries(rows));
}
