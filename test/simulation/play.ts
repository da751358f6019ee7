import { HOUR, MINUTE, SECOND } from '../../main/base/time.ts';
import { planMission } from '../../main/core/model/mission-plan.ts';
import { Night } from '../support/night.ts';
import { Agent, LoopAgent } from './agent.ts';
import { episodesOf, faultsIn } from './faults.ts';
import { replyToPage, stopAndContinue } from './owner.ts';
import { GRACE, LONGEST_BACKOFF, QUICK_NUDGES, REPAGE, RETRY_EVERY, SILENCE, STALL, within } from './script.ts';
import { CommandAgent, Poller } from './side-runs.ts';

const SNOOZE = 10;
/** A beat is due this long before the alarm that the last one set. */
const BEAT_LEEWAY = 15;
const QUIET_LOOK_EVERY = 45;

/** The runs that a page or the popup names, with null for the mission's silence, and its budget as a run. */
function namesIn(reason, sessionIds) {
  const runs = sessionIds.filter(Boolean).map((id) => id.split('-')[0]);
  if (reason.includes('over its budget')) runs.push('budget');
  return /no progress since [^;]*live|no session activity/.test(reason) ? [...runs, null] : runs;
}

/** Runs the real engine through a script, and returns what an onlooker could have seen. */
export function play(script, prepare = () => {}) {
  const stage = new Stage(script);
  prepare(stage.night);
  return stage.play();
}

class Stage {
  minute = 0;
  answerAt = Infinity;
  restartAt = 0;
  tappedAlarm = null;
  seen = {
    sends: [],
    answers: [],
    crashes: [],
    progress: [],
    writes: [],
    stillSounding: [],
    nudges: [],
    restarts: [],
    questions: [],
    replies: [],
    given: [],
    stopsAsked: [],
    stops: [],
    beats: [],
  };
  /** The minutes at which the tray's look could matter. */
  moments = new Set();

  constructor(script) {
    const role = script.lookEvery > 1 ? 'check' : 'tray';
    const night = new Night(script.settings, { start: script.armedAt, role });
    Object.assign(this, { script, night, random: script.random, keepsRecords: script.setBack !== null });
    this.agents = script.runs.map(
      (run) => new (run.isLoop ? LoopAgent : run.isCommand ? CommandAgent : Agent)(run, this),
    );
    if (script.hasPoller) this.agents.push(new Poller(this));
    if (script.hasHeartbeat)
      night.heartbeat = { takesDeadline: true, identity: '', beat: (inMs) => this.beat(inMs), stop: () => this.beat() };
    const wrist = { shocks: true, afterMinutes: script.wristAfter };
    night.addPager('phone', { poll: async (alarm) => this.poll(alarm) }, (message) => this.send('phone', message));
    night.addPager('wrist', wrist, (message, { mayShock }) => this.send('wrist', message, mayShock));
    night.remedyJobs = (job) => this[job.type](job);
  }

  async play() {
    const { script, night, seen, agents } = this;
    const { window, setBack, sleeps, armsAgain } = script;
    night.arm({ expiresAt: night.now + this.firstLength() * MINUTE, plan: this.writePlan() });
    this.lookIn(1, 2, window.from, window.to, armsAgain?.at, setBack?.at, setBack?.at - 1, setBack?.at + GRACE);
    for (const { from, to } of [...sleeps, ...script.diskFails]) this.lookIn(from - 1, to, to + GRACE);
    for (const { to } of script.offline) this.lookIn(to, to + LONGEST_BACKOFF);
    for (const { from, to } of episodesOf(script)) this.lookIn(from, to - 1, to);

    for (; this.minute <= window.to; this.minute++, night.now += MINUTE) {
      const { minute } = this;
      if (minute === setBack?.at) this.setClockBack(setBack.by * MINUTE - 1);
      night.disk.isFull = within(minute, script.diskFails);
      if (within(minute, sleeps)) continue;
      const isLooking = this.isLooking();
      // A record from the future is dated by the one before it, so none is left out before the clock is set back.
      const isSeen =
        isLooking ||
        minute >= this.answerAt ||
        within(minute + 1, sleeps) ||
        within(minute, [{ from: setBack?.at - setBack?.by - STALL, to: setBack?.at }]);
      if (!within(minute - 1, sleeps)) for (const agent of agents) this.advance(agent, isSeen);
      if (agents.some(({ wroteAt }) => wroteAt === minute)) seen.writes.push(minute);
      if (minute === armsAgain?.at) this.armAgain(armsAgain);
      if (isLooking && minute >= script.spendsBudgetAt) this.overspend();
      if (isLooking) await this.look();
      if (isLooking) await stopAndContinue(this);
      if (minute >= this.answerAt) await this.wakeUp();
    }
    return seen;
  }

  advance(agent, isSeen) {
    agent.advance(isSeen);
    const { episode, run } = agent;
    if (!episode || ![episode.from, episode.triedAt].includes(this.minute)) return;
    this.lookForFaultOf(run, episode);
    if (episode.from !== this.minute) return;
    const backIn = episode.backAt - this.minute;
    this.lookIn(1, backIn + 1, backIn + 2, backIn + 2 * GRACE, this.script.nudging && !run.isLoop ? 2 : 0);
  }

  /** It is the work of this minute that passes the budget. */
  overspend() {
    const isAtWork = ({ episode, wroteAt, run }) => !episode && wroteAt === this.minute && run.name !== 'poller';
    if (!this.agents.some(isAtWork)) return;
    this.night.spent.usd = this.script.settings.budgetUsd + 1;
    this.seen.overBudgetAt ??= this.minute;
  }

  // The watchdog

  lookIn(...minutes) {
    for (const minute of minutes) this.moments.add(this.minute + minute);
  }

  /** Just before a page would be too early, when it may come, and when it must. */
  lookForFaultOf(run, episode) {
    const [known] = episodesOf({ runs: [{ ...run, episodes: [episode] }] });
    for (const { dueAt, owedAt } of faultsIn(this.script, known))
      for (const minute of [dueAt - 1, dueAt, owedAt]) this.moments.add(minute);
  }

  /**
   * The tray looks every two seconds, which would take hours. So it is made to look when the script does something,
   * when a documented rule falls due or nearly so, and else every 45 minutes. The engine has no say in it.
   */
  isLooking() {
    const { script, night, minute, seen } = this;
    if (script.lookEvery > 1) return minute % script.lookEvery === 0;
    if (minute < this.restartAt) return false;
    if (!night.world || minute % QUIET_LOOK_EVERY === 0 || this.moments.has(minute)) return true;
    const quietFor = minute - seen.progress.at(-1).minute;
    const isSilenceDue = [-1, 0, script.setBack?.by].includes(quietFor - SILENCE);
    return isSilenceDue || minute >= this.answerAt || night.timers.length > 0;
  }

  async look() {
    const { script, night, random } = this;
    if (!night.world || script.lookEvery > 1) this.startEngine(script.lookEvery > 1 ? 'check' : 'tray');
    // The looks that were left out would have noted their time, and must not pass for sleep.
    else if (night.look?.decision.state.watchedAt && !this.isJustBack())
      night.look.decision.state.watchedAt = night.now - MINUTE;

    // It may be killed between saving and sending, and in mid-send.
    night.afterSave = () => random.chance(script.crashOdds) && this.crash();
    await night.pass();
    night.afterSave = null;
    if (night.world && night.timers.length > 0 && random.chance(script.crashOdds)) this.crash();
  }

  isJustBack() {
    return within(this.minute - 1, this.script.sleeps) || this.minute === this.script.setBack?.at;
  }

  startEngine(role) {
    Object.assign(this.night, { role, timers: [], sent: [] }).restart();
  }

  crash() {
    this.night.kill();
    this.restartAt = this.minute + this.random.between(1, 3);
    this.seen.crashes.push({ from: this.minute, to: this.restartAt });
    // A page may have been booked that nobody saw.
    this.lookIn(REPAGE, this.restartAt - this.minute + GRACE);
  }

  /** By a little under whole minutes, so that no new record has the very time of an old one. */
  setClockBack(by) {
    this.night.now -= by;
    for (const minute of [...this.moments]) if (minute > this.minute) this.moments.add(minute + Math.ceil(by / MINUTE));
    for (const timer of this.night.timers) timer.at -= by;
    for (const agent of this.agents) agent.reread(...agent.files.keys());
  }

  // The services

  send(pager, { kind, reason, sessions, incidentId }, mayShock) {
    const { script, minute, random } = this;
    const isLost = pager === 'wrist' && random.chance(0.05);
    const declines = pager === 'wrist' && within(minute, script.wristDeclines);
    const status = within(minute, script.offline) ? 'retry' : declines ? 'declined' : isLost ? 'unknown' : 'delivered';
    const names = namesIn(
      reason,
      sessions.map(({ id }) => id),
    );
    if (status === 'retry') this.lookIn(1, LONGEST_BACKOFF, REPAGE);
    if (status === 'retry' || kind !== 'page') return { status, detail: 'simulated' };

    const isShock = pager === 'wrist' && mayShock && !declines;
    this.seen.sends.push({ minute, pager, status, isShock, names, reason, incidentId });
    if (pager === 'phone') this.lookIn(script.wristAfter, script.wristAfter + 1, REPAGE, REPAGE + 1);
    if (script.owner !== 'sleeps on') this.answerAt = Math.min(this.answerAt, minute + random.between(1, 8));
    const afterMs = script.isSlow && !declines ? (pager === 'wrist' ? 2 * MINUTE : 30 * SECOND) : 0;
    return { status, detail: 'simulated', afterMs, withoutShock: mayShock === false };
  }

  poll({ alarmId }) {
    return within(this.minute, this.script.offline)
      ? { status: 'retry', detail: 'simulated' }
      : alarmId === this.tappedAlarm;
  }

  /** Without a deadline, it takes the alarm back. */
  async beat(deadlineInMs = Infinity) {
    const { minute } = this;
    if (within(minute, this.script.offline)) return { status: 'retry', detail: 'simulated' };
    this.seen.beats.push({ minute, until: minute + deadlineInMs / MINUTE });
    this.lookIn(deadlineInMs / MINUTE - BEAT_LEEWAY);
    return { status: 'delivered' };
  }

  agentOf(sessionId) {
    return this.agents.find(({ run }) => sessionId.startsWith(`${run.name}-`));
  }

  nudge({ faultKey, sessionId, message }) {
    const agent = this.agentOf(sessionId);
    const { episode, run } = agent;
    const { script, seen, minute } = this;
    seen.nudges.push({ minute, run: run.name });
    if (script.nudging === 'arrives' && episode) agent.takeNudge(message);
    if (episode?.repliedAt === minute) this.lookForFaultOf(run, episode);
    const tries = seen.nudges.filter((nudge) => nudge.run === run.name && nudge.minute >= episode?.from).length;
    this.lookIn(RETRY_EVERY, ...(tries <= QUICK_NUDGES || seen.armedAfreshAt ? [1, 2, 4] : []));
    const way = script.nudging === 'has no way' ? null : 'tmux';
    return [{ type: 'nudged', faultKey, sessionId, way, detail: 'simulated' }];
  }

  answer(job) {
    const agent = this.agentOf(job.sessionId);
    const { run, episode, isHeld } = agent;
    this.seen.given.push({ minute: this.minute, run: run.name, choice: job.answer.choice, isHeld });
    if (episode) agent.takeAnswer(job);
    return [{ type: 'answer-sent', id: job.id, obstacle: null }];
  }

  'stop-run'({ key, sessionId }) {
    const agent = this.agentOf(sessionId);
    const { script, seen, minute } = this;
    seen.stops.push({ minute, run: agent.run.name });
    // The owner lets no loop go on, and nothing on a night that has a budget.
    const after = agent.run.isLoop || script.settings.budgetUsd ? Infinity : script.continuesAfter;
    agent.takeStop(minute + after);
    this.lookIn(GRACE, after);
    return [{ type: 'stop-sent', key, obstacle: null }];
  }

  'release-run'({ sessionId }) {
    this.agentOf(sessionId).isHeld = false;
    return [];
  }

  brief({ sessionId }) {
    return [{ type: 'briefed', sessionId, obstacle: null }];
  }

  restart({ faultKey, sessionId, prompt }) {
    const agent = this.agentOf(sessionId);
    const outcome = agent.episode?.restart;
    this.seen.restarts.push({ minute: this.minute, run: agent.run.name });
    if (outcome === 'works') agent.takeRestart(prompt);
    return [{ type: 'restarted', faultKey, sessionId, obstacle: outcome === 'is refused' ? 'simulated' : null }];
  }

  inquire({ key, inquiry }) {
    const { run, episode } = this.agentOf(inquiry.sessionId);
    if (!run.isLoop) this.seen.questions.push({ minute: this.minute, run: run.name });
    this.lookIn(1);
    if (this.script.judge === 'hangs') return new Promise(() => {});
    if (this.script.judge === 'is down') return [{ type: 'inquiry-ended', key, judgeError: 'The judge is down' }];
    const triage = { verdict: episode?.verdict ?? 'FINE', reason: 'simulated' };
    return [
      { type: 'verdict', ...inquiry, triage },
      { type: 'inquiry-ended', key },
    ];
  }

  // The owner

  /** One of its three boxes is ticked. */
  writePlan() {
    const { name } = this.script.runs.find(({ hasPlan }) => hasPlan) ?? {};
    if (!name) return undefined;
    this.night.planCopies = [{ folder: `/work/${name}`, done: 1, total: 3, modifiedAt: this.night.now }];
    return `/work/${name}/PLAN.md`;
  }

  /** A mission that will be extended would run out soon after, though not before a reset that it waits for. */
  firstLength() {
    const { armsAgain, window } = this.script;
    if (!armsAgain || armsAgain.isAfresh) return window.to + 120;
    const earlier = episodesOf(this.script).filter(({ from }) => from <= armsAgain.at);
    return Math.max(armsAgain.at, ...earlier.map(({ backAt = 0 }) => backAt)) + 10;
  }

  /** Arming an armed night only extends it. To arm afresh, the owner disarms first. */
  armAgain({ isAfresh }) {
    const { night, script } = this;
    if (!night.marker) return;
    night.arm(
      planMission({ until: script.armedAt + 14 * HOUR }, isAfresh ? null : night.marker, script.settings, night.now),
    );
    if (isAfresh) this.seen.armedAfreshAt = this.minute;
    this.lookIn(1, GRACE, STALL);
  }

  async wakeUp() {
    const { script, night, minute, seen } = this;
    const isTray = script.lookEvery === 1;
    if (isTray && !night.world) return;
    if (script.owner === 'taps the phone') return this.tap();

    if (script.ownerReplies) await replyToPage(this);
    const isSnooze = script.owner === 'snoozes' && seen.answers.length === 0;
    if (!isTray) this.startEngine('command');
    await night.submit(isSnooze ? { type: 'snooze', minutes: SNOOZE } : { type: 'ack', by: 'owner' });
    const covers = night.snapshot.faults.flatMap(({ reason, sessionId }) => namesIn(reason, [sessionId]));
    this.noteAnswer(isSnooze ? { minute, until: minute + SNOOZE, covers: [] } : { minute, covers });
    this.lookIn(isSnooze ? SNOOZE : 0);
  }

  /** It answers the last page that the phone shows. */
  async tap() {
    const { script, night, minute, seen } = this;
    const page = seen.sends.findLast(({ pager }) => pager === 'phone');
    if (!page || within(minute, script.offline)) return;
    this.tappedAlarm = page.incidentId;
    if (script.lookEvery === 1) {
      night.now += 10 * SECOND;
      await night.pass();
      night.now -= 10 * SECOND;
    }
    this.noteAnswer({ minute, covers: page.names, shownAt: page.minute });
    this.lookIn(GRACE + 1);
  }

  noteAnswer(answer) {
    this.seen.answers.push(answer);
    this.answerAt = Infinity;
    if (!answer.shownAt && this.night.sent.some(({ endedAt }) => endedAt === null))
      this.seen.stillSounding.push(this.minute);
  }
}
