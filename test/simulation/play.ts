import { MINUTE } from '../../main/core/time.ts';
import { claudeReader } from '../../main/sessions/claude/reader.ts';
import { datingFor, digestLine, emptyDigest } from '../../main/sessions/digest.ts';
import { Night } from '../support/night.ts';
import * as record from '../support/records.ts';
import { CAP, REPAGE, STALL, within } from './script.ts';

const CHECK_EVERY = 5;
const SNOOZE = 10;

const loggedOut = (now) => record.apiError(now, 'API Error: 401', { error: 'authentication_failed' });

/** What a session writes, and what its client says, in one minute of an episode. */
function act({ kind, from, backAt, isLoggedOut }, minute, now) {
  const back = now + (backAt - minute) * MINUTE;
  if (kind === 'error-loop') return [record.step(now, './migrate.sh', 'refused', { isError: true })];
  if (kind === 'retry-loop')
    return [[record.apiError(now), record.prompt(now, 'continue', 'sdk'), record.attempt(now)], { status: 'busy' }];
  if (minute > from) return null;
  const last = record.step(now);
  return {
    outage: () => [[...last, isLoggedOut ? loggedOut(now) : record.apiError(now)], { status: 'idle' }],
    blip: () => [[...last, record.apiError(now)], { status: 'idle' }],
    prompt: () => [[record.call(now, 'asks')], { status: 'waiting', waitingFor: 'permission' }],
    crash: () => [[record.call(now, 'dies')], { liveness: 'dead' }],
    hang: () => [[...last, record.attempt(now)]],
    pause: () => [last],
    limit: () => [[...last, record.usageLimit(now, back)], { status: 'idle' }],
    'wake-up': () => [[...record.scheduleWakeup(now, back), ...record.finish(now)], { status: 'idle' }],
    finish: () => [record.finish(now), { status: 'idle' }],
  }[kind]();
}

/** Runs the real engine through a script, and returns what an outsider could have seen. A cure ends its episode. */
export async function play(script) {
  const { random, window, setBack } = script;
  const night = new Night(script.settings, { start: script.armedAt, role: script.role });
  const seen = {
    sends: [],
    answers: [],
    crashes: [],
    writes: [],
    progress: [],
    leftRunning: [],
    nudges: [],
    questions: [],
  };
  const files = new Map(script.sessions.map(({ id }) => [id, { records: [], modifiedAt: 0 }]));
  let minute = 0;
  let answerAt = Infinity;
  let restartAt = 0;

  const sendVia = (pager, slowMinutes) => (message) => {
    const isLost = pager === 'wrist' && random.chance(0.05);
    const status = within(minute, script.offline) ? 'retry' : isLost ? 'unknown' : 'delivered';
    seen.sends.push({ minute, pager, status, message });
    if (status !== 'retry' && script.owner !== 'sleeps on')
      answerAt = Math.min(answerAt, minute + random.between(1, 8));
    return {
      status,
      detail: 'simulated',
      afterMs: script.isSlow && script.role === 'tray' && status !== 'retry' ? slowMinutes * MINUTE : 0,
    };
  };
  night
    .addPager('phone', {}, sendVia('phone', 0.5))
    .addPager('wrist', { shocks: true, afterMinutes: script.wristAfter }, sendVia('wrist', 2));

  function crash() {
    night.kill();
    restartAt = minute + random.between(1, 3);
    seen.crashes.push({ from: minute, to: restartAt });
  }
  // Between saving and sending.
  night.afterSave = () => random.chance(script.crashOdds) && crash();

  /** After the clock is set back, transcripts are read anew, as the follower reads them. */
  function reread(id) {
    const { records, modifiedAt } = files.get(id);
    const digest = emptyDigest();
    for (const written of records)
      digestLine(digest, JSON.stringify(written), claudeReader, datingFor(modifiedAt, night.now));
    night.session(id).digest = digest;
  }

  function write(id, records, client) {
    const file = files.get(id);
    const isOlder = night.now < file.modifiedAt;
    if (setBack) file.records.push(...records);
    file.modifiedAt = night.now;
    if (isOlder) reread(id);
    else night.write(id, records);
    if (client) night.client(id, client);
    seen.writes.push(minute);
  }

  function advanceSession({ id, pace, episodes }) {
    const episode = episodes.find((candidate) => within(minute, candidate));
    const isResuming =
      minute === 0 || script.sleeps.some(({ to }) => to + 1 === minute) || episodes.some(({ to }) => to === minute);
    const acted = episode && act(episode, minute, night.now);
    if (acted) write(id, ...acted);
    if (!episode && isResuming) {
      write(id, [record.prompt(night.now, 'go on', 'scheduled'), ...record.step(night.now)], {
        status: 'busy',
        liveness: 'alive',
      });
    } else if (!episode && minute % pace === 0) {
      write(id, record.step(night.now));
    }
    if (episode ? episode.from === minute && episode.kind !== 'retry-loop' : isResuming || minute % pace === 0)
      seen.progress.push(minute);
  }

  const episodeOf = (sessionId) =>
    script.sessions.find(({ id }) => id === sessionId).episodes.find((episode) => within(minute, episode));

  function nudge({ faultKey, sessionId }) {
    const episode = episodeOf(sessionId);
    seen.nudges.push({ minute, id: sessionId, episode });
    const way = script.nudging === 'arrives' ? 'tmux' : null;
    if (way && episode) {
      const isCured = minute >= episode.curableFrom;
      const outcome = isCured ? record.step(night.now) : [record.apiError(night.now)];
      write(sessionId, [record.prompt(night.now, 'continue', 'sdk'), ...outcome], {
        status: isCured ? 'busy' : 'idle',
      });
      if (isCured) {
        episode.to = minute;
        seen.progress.push(minute);
      }
    }
    return [{ type: 'nudged', faultKey, sessionId, way, detail: 'simulated' }];
  }

  function judge({ key, inquiry }) {
    const episode = episodeOf(inquiry.sessionId);
    seen.questions.push({ minute, id: inquiry.sessionId, episode });
    if (script.judge === 'hangs') return new Promise(() => {});
    if (!episode?.verdict) return [{ type: 'answered', key, judgeError: 'The judge is down' }];
    const triage = { verdict: episode.verdict, reason: 'simulated' };
    return [
      { type: 'verdict', ...inquiry, triage },
      { type: 'answered', key },
    ];
  }
  night.foreman = (chore) => (chore.type === 'nudge' ? nudge(chore) : judge(chore));

  async function answer() {
    const isSnooze = script.owner === 'snoozes' && !seen.answers.some(({ until }) => until);
    // An order waits in the inbox until its effect is saved, so a crash cannot lose it.
    const { afterSave } = night;
    night.afterSave = null;
    await night.order(isSnooze ? { type: 'snooze', minutes: SNOOZE } : { type: 'ack', by: 'owner' });
    night.afterSave = afterSave;
    seen.answers.push({ minute, until: isSnooze ? minute + SNOOZE : null });
    if (night.sent.some(({ endedAt, at }) => endedAt === null && at > (night.startedAt ?? 0)))
      seen.leftRunning.push(minute);
    answerAt = Infinity;
  }

  // A running engine is asked every minute while anything is going on, and less often to save time when nothing is.
  const lively = script.sessions
    .flatMap(({ episodes }) => episodes)
    .flatMap(({ from, dueAt, backAt, to }) => [
      [from, script.nudging || script.judge ? STALL + 1 : 1],
      [backAt, 3],
      [to, 1],
      [dueAt && Math.max(dueAt, window.from), CAP * REPAGE + (script.nudging ? STALL : 0)],
    ])
    .map(([from, length]) => ({ from: from ?? Infinity, to: from + length }));
  const isLooking = () =>
    minute % CHECK_EVERY === 0 ||
    (script.role === 'tray' && (minute >= answerAt || night.timers.length > 0 || within(minute, lively)));

  night.arm({ expiresAt: night.now + (window.to + 120) * MINUTE });
  for (; minute < window.to + 10; minute++, night.now += MINUTE) {
    if (minute === setBack?.at) {
      night.now -= setBack.by * MINUTE;
      for (const timer of night.timers) timer.at -= setBack.by * MINUTE;
      for (const { id } of script.sessions) reread(id);
    }
    const isAsleep = within(minute, script.sleeps);
    // The sessions sleep with the machine, and go on a minute after it wakes; their episodes keep to the clock.
    for (const session of script.sessions) {
      const isFrozen =
        within(minute - 1, script.sleeps) && !session.episodes.some(({ from, to }) => from <= minute && minute <= to);
      if (!isFrozen) advanceSession(session);
    }
    if (isAsleep || minute < restartAt || !isLooking()) continue;

    if (!night.world || script.role === 'check')
      Object.assign(night.restart(), { startedAt: night.now - 1, timers: [] });
    if (minute >= answerAt) await answer();
    else await night.pass();
    // In mid-send, too.
    if (night.world && night.timers.length > 0 && random.chance(script.crashOdds)) crash();
  }
  return seen;
}
