import { isDeclined, isStoppedAsRunaway } from './faults.ts';
import { within } from './script.ts';

// The promises about what twists.ts adds to a night. Their pages are checked as any others are.

/** The longest period between two beats, and the leeway. */
const LONGEST_DEADLINE = 45;

const isSame = (one) => (other) => one.run === other.run && one.minute === other.minute;

/** Whether a remedy came for a fault that it is meant for, and no sooner than that was due. */
const isOwed = ({ faults }, { run, minute }, isMeant) =>
  faults.some((fault) => fault.run === run && isMeant(fault) && within(minute, [{ from: fault.dueAt, to: fault.to }]));

/** Each answer of the owner's reaches its run once. Nothing else does, but the refusal of a dialog that is overdue. */
export function wrongAnswers(night) {
  const { replies, given } = night.seen;
  const isFounded = (one) =>
    replies.some(isSame(one)) ||
    (one.choice === 'deny' && isOwed(night, one, (fault) => isDeclined(night.script, fault)));
  return [
    ...replies.flatMap((reply) => {
      const times = given.filter(isSame(reply)).length;
      return times === 1 ? [] : `answer given ${times} times: ${reply.run} at ${reply.minute}`;
    }),
    ...given.filter((one) => !isFounded(one)).map(({ run, minute }) => `forbidden answer: ${run} at ${minute}`),
    ...given.filter(({ isHeld }) => isHeld).map(({ run, minute }) => `told to go on while held: ${run} at ${minute}`),
  ];
}

/** A run is stopped when the owner says so, or when it has run away, and at no other time. */
export function wrongStops(night) {
  const { script, seen } = night;
  const spentAt = script.settings.whenRunaway === 'stop' ? (seen.overBudgetAt ?? Infinity) : Infinity;
  const isFounded = (stop) =>
    seen.stopsAsked.some(isSame(stop)) ||
    stop.minute >= spentAt ||
    isOwed(night, stop, (fault) => isStoppedAsRunaway(script, fault));
  // One that was at rest is stopped at the first look after it has gone on.
  const spendsOn = ({ name, episodes }) =>
    episodes.at(-1)?.kind !== 'unstopped' &&
    new Set(seen.progress.filter(({ run, minute }) => run === name && minute > spentAt).map(({ minute }) => minute))
      .size > 2;
  return [
    ...seen.stops.filter((stop) => !isFounded(stop)).map(({ run, minute }) => `forbidden stop: ${run} at ${minute}`),
    ...seen.stopsAsked
      .filter((asked) => !seen.stops.some(isSame(asked)))
      .map(({ run, minute }) => `stop not sent: ${run} at ${minute}`),
    ...script.runs.filter(spendsOn).map(({ name }) => `not stopped for the budget: ${name}`),
  ];
}

/** A pager that declines has had its turn. */
export function repeatedDeclines({ script, seen, pages, shocks }) {
  const declines = shocks.filter(({ status }) => status === 'declined').length;
  const turns = pages.length + seen.crashes.length + script.offline.length;
  return declines > turns ? [`asked again after declining: ${declines} times for ${pages.length} pages`] : [];
}

/** While work goes on in the paging hours, an alarm is set elsewhere. It never goes off by itself, and is taken back. */
export function wrongBeats({ script, seen: { beats, progress }, isDisturbed }) {
  if (!script.hasHeartbeat) return [];
  const { window } = script;
  const goesOff = ({ minute, until }, index) =>
    until < (beats[index + 1]?.minute ?? Infinity) && !isDisturbed(minute - script.lookEvery, until);
  const isUnguarded = ({ minute }) =>
    within(minute, [window]) &&
    !(beats.findLast((beat) => beat.minute < minute)?.until <= minute + LONGEST_DEADLINE) &&
    !isDisturbed(minute - LONGEST_DEADLINE, minute);
  return [
    ...beats.filter(goesOff).map(({ until }) => `false alarm from the heartbeat at ${until}`),
    ...progress.filter(isUnguarded).map(({ minute }) => `no heartbeat at ${minute}`),
  ];
}
