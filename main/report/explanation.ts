import { capitalized, countText, listText } from '../base/text.ts';
import { durationText, MINUTE } from '../base/time.ts';
import type { Night } from '../contract/night.ts';
import { hasRecovered, isBudget, type PastFault, type WordedFault } from './faults.ts';

const MOST_NAMED = 10;

/** What a night comes to, for the question of why one was woken or not. */
interface Findings {
  faults: WordedFault[];
  /** These two include the faults that are too many to list. */
  faultCount: number;
  recoveries: number;
  pages: number;
  /** Why the silence rule waited, in words. */
  holds: string[];
  limits: { name: string; time: number }[];
  /** The runs that stopped short or were left out, and had no fault. */
  unpaged: { name: string; description: string }[];
  hadRuns: boolean;
  lost: number;
  wasSnoozed: boolean;
  wasWatched: boolean;
  unwatched: number;
}

/** The answer to "why was I woken?" and to "why was I not?". `notes` is the part of it that names no fault. */
export function explainNight(night: Findings): Pick<Night, 'explanation' | 'notes'> {
  const { faults, faultCount, recoveries, pages, holds, unpaged, wasWatched, unwatched } = night;
  const each = (isSuch: (fault: PastFault) => unknown, say: (fault: WordedFault) => string): string[] => {
    const all = [...new Set(faults.filter(isSuch).map(say))];
    const rest = all.length - MOST_NAMED;
    return rest > 0 ? [...all.slice(0, MOST_NAMED), `The same goes for ${countText(rest, 'more problem')}.`] : all;
  };
  const isUnheard = ({ pages, obstacles }: PastFault): boolean => pages === 0 && obstacles.size > 0;
  const hadNoOwnPage = (fault: PastFault): boolean => fault.pages === 0 && fault.obstacles.size === 0;
  const neverPaged = (fault: PastFault): boolean => hadNoOwnPage(fault) && !fault.wasNamed;
  const stoodUnpaged = (fault: PastFault): boolean => neverPaged(fault) && !fault.acknowledged && !hasRecovered(fault);
  const heard = faults.filter((fault) => !isUnheard(fault));
  const failures = new Map(heard.flatMap(({ obstacles }) => [...obstacles]));
  const limits = night.limits.filter(({ time }) => time >= MINUTE).slice(0, MOST_NAMED);
  const isUneventful = faultCount + holds.length + unpaged.length === 0 && wasWatched && pages === 0;

  const ofFaults = [
    ...each(
      (fault) => fault.pages > 0,
      (fault) => `You ${isInDoubt(fault) ? 'may have been' : 'were'} paged for: ${fault.reason}.`,
    ),
    ...each(
      (fault) => hadNoOwnPage(fault) && fault.wasNamed && !hasRecovered(fault),
      ({ reason }) => `A page also named: ${reason}.`,
    ),
    ...each(isUnheard, ({ reason, obstacles }) => `A page could not be sent: ${reason}; ${obstaclesText(obstacles)}.`),
    ...each(
      (fault) => neverPaged(fault) && fault.acknowledged,
      ({ reason }) => `It was acknowledged before a page went out: ${reason}.`,
    ),
    ...each(
      (fault) => stoodUnpaged(fault) && fault.waits.has('paging-hours'),
      ({ reason }) => `No page went out outside the paging hours, for: ${reason}.`,
    ),
    ...each(
      (fault) => stoodUnpaged(fault) && !fault.waits.has('paging-hours') && !fault.waits.has('snooze'),
      ({ reason }) => `No page had gone out yet for: ${reason}.`,
    ),
  ];
  const notes = [
    ...failureSentences(failures, new Set(heard.flatMap(({ reached }) => [...reached]))),
    faults.some((fault) => fault.waits.has('page-cap') && !fault.acknowledged && fault.pages > 1) &&
      'Paging stopped at the cap, with no acknowledgement.',
    night.wasSnoozed && 'Pages were snoozed for a while.',
    ...holds.map((hold) => `It was ${hold}.`),
    pages === 0 && recoveries > 0 && `${countText(recoveries, 'problem')} ended before a page went out.`,
    ...unpaged.slice(0, MOST_NAMED).map(({ name, description }) => `No page was due for ${name}: ${description}.`),
    isUneventful && `Nobody was woken, because ${whyUneventful(night)}.`,
    ...limits.map(({ name, time }) => `${name} stood at a usage limit for ${durationText(time)}.`),
    !wasWatched && 'No tray app, terminal or scheduled check was watching.',
    unwatched > 0 &&
      `Nothing was watching for ${durationText(unwatched)}: the machine was asleep, or the watchdog was not running.`,
  ].filter((note) => typeof note === 'string');
  return { explanation: [...ofFaults, ...notes], notes };
}

function whyUneventful({ hadRuns, lost }: Findings): string {
  if (!hadRuns) return 'the night had no run, and its silence had not lasted long enough to page';
  return lost < MINUTE / 2 ? 'nothing went wrong while it was watching' : 'no delay needed you';
}

const ENDS: Record<NonNullable<PastFault['end']>, (time: string) => string> = {
  recovered: (time) => `Work went on after ${time}.`,
  resumed: (time) => `After ${time} the run was under way again.`,
  changed: (time) => `After ${time} it became another problem.`,
  finished: (time) => `After ${time} the run counted as finished.`,
  'left-out': (time) => `After ${time} you left the run out.`,
  'mission-ended': (time) => `It still stood when the night ended, ${time} later.`,
  dropped: (time) => `After ${time} it no longer applied.`,
};

/** What was done about one fault, and what came of it. */
export function explainFault(fault: PastFault, isNightOver: boolean): string[] {
  const { from, steps, answers, pages, wasNamed, reached, obstacles, acknowledged, lapsed } = fault;
  const sentences = [
    ...[...steps].map(([step, times]) => sentence(times > 1 ? `${step} (${times} times)` : step)),
    pages > 0 ? pagedSentence(fault) : wasNamed && 'A page for another problem named it too.',
    ...failureSentences(obstacles, reached),
    lapsed && `Acknowledged from ${lapsed.by} after ${durationText(lapsed.at - from)}, but a page came due later.`,
    acknowledged && `Acknowledged from ${acknowledged.by} after ${durationText(acknowledged.at - from)}.`,
    ...answers.map((answer) => `${answer}.`),
    endSentence(fault, isNightOver),
    pages === 0 && !wasNamed && obstacles.size === 0 && !acknowledged && whyNoPage(fault),
  ];
  return sentences.filter((text) => typeof text === 'string');
}

/**
 * Whether it is unknown if a page arrived. An acknowledgement shows that it did, though a ringing program gives no
 * result.
 */
export function isInDoubt({ reached, acknowledged, lapsed }: PastFault): boolean {
  return reached.size === 0 && !acknowledged && !lapsed;
}

function pagedSentence(fault: PastFault): string {
  const { pages, reached, unsure } = fault;
  const times = timesText(pages);
  if (isInDoubt(fault)) return `You may have been paged ${times}, but ${listText([...unsure])} did not confirm it.`;
  const doubted = [...unsure].filter((pager) => !reached.has(pager)).map((pager) => `perhaps ${pager}`);
  return `You were paged ${times}, through ${listText(reached.size > 0 ? [...reached, ...doubted] : [...unsure])}.`;
}

export function timesText(count: number): string {
  return ['', 'once', 'twice'][count] ?? `${count} times`;
}

function failureSentences(obstacles: Map<string, string>, reached: Set<string>): string[] {
  return [...obstacles].map(
    ([pager, detail]) => `${pager} did not take ${reached.has(pager) ? 'every' : 'the'} page: ${detail}.`,
  );
}

/** How a fault ended, in words. A budget's fault has an end to tell only if the budget was changed. */
function endSentence(fault: PastFault, isNightOver: boolean): string | false {
  const { from, to, end } = fault;
  const time = durationText((to ?? from) - from);
  if (isBudget(fault)) return end !== null && end !== 'mission-ended' && `After ${time} the budget was changed.`;
  if (end) return ENDS[end](time);
  return isNightOver ? 'It still stood when it was last seen.' : 'It still stands.';
}

function whyNoPage(fault: PastFault): string {
  const { waits } = fault;
  if (waits.has('snooze')) return 'Pages were snoozed.';
  if (waits.has('paging-hours')) return 'No page went out, as it was outside the hours in which you may be woken.';
  if (waits.has('page-cap')) return 'No page went out, as the run had used up its pages.';
  return hasRecovered(fault) ? 'Nobody had to be woken.' : 'No page had gone out yet.';
}

function obstaclesText(obstacles: Map<string, string>): string {
  return [...obstacles].map(([pager, detail]) => `${pager}: ${detail}`).join('; ');
}

function sentence(text: string): string {
  return `${capitalized(text)}${/[.!?…]$/.test(text) ? '' : '.'}`;
}
