import { createParser } from '../../main/agents/claude/records.ts';
import { MINUTE } from '../../main/base/time.ts';
import { fold } from '../../main/core/session/fold.ts';
import { datingFor, digestLine, emptyDigest } from '../../main/sources/files/digest.ts';
import * as record from '../support/records.ts';

const LAST_WORDS = {
  question: 'The schema is ready. Should I use Postgres or SQLite?',
  blocked: 'I cannot continue without the API key. Please add it to .env.',
  paused: 'The parser is in place. Now let me write the tests.',
  'needs-you': 'The certificate has expired.\nWATCHDOG: NEEDS YOU to renew it',
  finished: 'All 12 tests pass, and the work is complete.',
  done: 'That was the last ticket.\n**WATCHDOG: DONE**',
  unclear: 'The cart keeps its totals in cents.',
  'loop-stop': 'The cart keeps its totals in cents.',
  'loose-end': 'All 12 tests pass, and the work is complete.',
  'open-box': 'That was the last ticket.\n**WATCHDOG: DONE**',
  ticked: 'The cart keeps its totals in cents.',
};

const ERRORS = {
  outage: (now) => record.apiError(now),
  'logged-out': (now) => record.apiError(now, 'API Error: 401', { error: 'authentication_failed' }),
  refusal: (now) => record.reply(now, 'I will not do that.', 'refusal'),
};

const REPEATED = {
  'retry-loop': (now) => [record.apiError(now), record.prompt(now, 'continue', 'sdk'), record.attempt(now)],
  'error-loop': (now) => record.step(now, './migrate.sh', 'refused', { isError: true }),
  flailing: (now) => record.step(now, undefined, 'refused', { isError: true }),
  polling: (now) => record.step(now, 'gh run view', 'in progress'),
};

/** A step adds no more than this to a run's clock, so a repeat cannot be left out for longer. */
const MOST_FOR_A_STEP = 10;
/** After failures only an edit is a result, until they are no longer among the run's last steps. */
const STEPS_TO_MEND = 16;
const PAUSES_COUNTED = 9;

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 || 0;
};

let lastPid = 1000;

/** Acts out one run of a script as an interactive client: it writes records, and keeps its entry in the registry. */
export class Agent {
  sessions = 0;
  steppedAt = -Infinity;
  repeats = 0;
  editsLeft = 0;
  isHeld = false;
  files = new Map();

  /** `stage` has the night, its minute, and the notes that an onlooker takes. */
  constructor(run, stage) {
    Object.assign(this, { run, stage, night: stage.night });
  }

  get episode() {
    const { minute } = this.stage;
    return this.run.episodes.find(({ from, to }) => from <= minute && minute < to);
  }

  /** Steps that no look would see before the next one are left out, to save time. */
  advance(isSeen) {
    const { minute } = this.stage;
    const { episode } = this;
    const ended = this.run.episodes.find(({ to, isCured }) => to === minute && !isCured);
    if (minute === 0) this.open();
    else if (ended) this.resume(ended);
    else if (episode?.from === minute) this.begin(episode);
    else if (episode) this.carryOn(episode, isSeen);
    else this.work(isSeen);
  }

  work(isSeen) {
    if (isSeen && this.stage.minute - this.steppedAt >= this.run.pace) this.step();
  }

  begin(episode) {
    const { kind, from, backAt } = episode;
    const { now } = this.night;
    const back = now + (backAt - from) * MINUTE;
    this.repeats = 0;
    // A turn that a wake-up began may poll for ever.
    if (kind === 'polling') this.write(record.prompt(now, 'Wait for the build', 'sdk'));
    this.step();
    if (kind === 'ticked') Object.assign(this.night.planCopies[0], { done: 3, modifiedAt: now });
    if (kind === 'loose-end') this.leaveItemsOpen();
    if (kind in LAST_WORDS) this.stop(record.finish(now, LAST_WORDS[kind]));
    if (kind in ERRORS) this.stop(ERRORS[kind](now));
    if (kind in REPEATED) this.write(REPEATED[kind](now), REPEATED[kind](now));
    if (kind in REPEATED) this.editsLeft = STEPS_TO_MEND;
    if (kind === 'limit') this.stop(record.usageLimit(now, back));
    if (kind === 'wake-up') this.stop(record.scheduleWakeup(now, back), record.finish(now));
    if (kind === 'escape') this.stop(record.interrupt(now));
    if (kind === 'hang') this.write(record.attempt(now));
    if (kind === 'dialog' || kind === 'crash') this.write(record.call(now, kind));
    if (kind === 'dialog') this.ask();
    if (kind.startsWith('child')) this.startChild();
    if (kind === 'crash') this.night.client(this.id, { liveness: 'dead' });
    if (kind === 'clear') this.stop(record.finish(now, LAST_WORDS.question));
    if (kind.startsWith('subagent')) this.write(record.call(now, 'task', { prompt: 'Look into it' }, 'Task'));
    if (kind.startsWith('subagent')) this.step(true);
  }

  carryOn({ kind, from, strayAfter }, isSeen) {
    const { minute } = this.stage;
    if (kind === 'subagent' && isSeen) this.step(true);
    if (kind === 'child' && isSeen) this.as(this.childId, () => this.step());
    if (kind === 'unstopped') this.work(isSeen);
    if (kind === 'crash' && minute - from === strayAfter) this.stray();
    const isCounted = isSeen || minute - this.wroteAt >= MOST_FOR_A_STEP;
    if (kind in REPEATED && (this.repeats++ < 12 || isCounted)) this.write(REPEATED[kind](this.night.now));
  }

  resume({ kind, isResumed }) {
    const { night } = this;
    if (kind === 'crash' && !isResumed) return this.open();
    if (kind === 'clear') {
      const { pid, startToken, startedAt } = night.session(this.id).client;
      night.session(this.id).client = null;
      night.livePids.add(pid);
      return this.open({ pid, startToken, startedAt });
    }
    if (kind === 'crash') night.client(this.id, this.newProcess());
    if (kind.startsWith('subagent')) this.write(record.bySubagent(record.finish(night.now), this.id));
    if (kind.startsWith('child')) return this.loseChild();
    night.session(this.id).requests = [];
    this.write(record.prompt(night.now, 'go on', kind === 'wake-up' ? 'scheduled' : 'sdk'));
    night.client(this.id, { status: 'busy' });
    this.step();
  }

  takeNudge(message) {
    const { episode, night, stage } = this;
    const { kind, closingAnswer, verdict = 'FINE', backAt } = episode;
    const { now } = night;
    const isClosingQuestion = closingAnswer && verdict === 'FINE';
    this.write(record.prompt(now, message));
    if (isClosingQuestion ? closingAnswer === 'works on' : stage.minute >= episode.curableFrom) return this.recover();
    if (isClosingQuestion) Object.assign(episode, { kind: closingAnswer, repliedAt: stage.minute });
    if (kind === 'limit') this.stop(record.usageLimit(now, now + (backAt - stage.minute) * MINUTE));
    else if (kind === 'outage') this.stop(record.apiError(now));
    else this.stop(record.finish(now, LAST_WORDS[isClosingQuestion ? closingAnswer : 'paused']));
  }

  takeRestart(prompt) {
    this.night.client(this.id, this.newProcess());
    this.write(record.prompt(this.night.now, prompt));
    this.recover();
  }

  takeAnswer({ dialogId, answer }) {
    const { night, id } = this;
    night.session(id).requests = [];
    this.write(dialogId ? record.result(night.now, 'dialog', answer.text) : record.prompt(night.now, answer.text));
    this.recover();
  }

  /** A stop ends what the run was at, and the rest of its script. */
  takeStop(continueAt) {
    const { episode, run, night } = this;
    const { minute } = this.stage;
    this.isHeld = true;
    if (episode?.kind === 'unstopped') return;
    if (episode?.kind.startsWith('child')) this.as(this.childId, () => this.write(record.closing()));
    if (episode) Object.assign(episode, { to: minute, isCured: true });
    const past = run.episodes.filter(({ from }) => from <= minute);
    run.episodes = [...past, { kind: 'stopped', from: minute, to: Infinity, continueAt }];
    if (night.session(this.id).client?.liveness === 'alive') this.stop(record.interrupt(night.now));
  }

  /** A cure ends the episode there and then. */
  recover() {
    Object.assign(this.episode, { to: this.stage.minute, isCured: true });
    this.night.client(this.id, { status: 'busy' });
    this.step();
  }

  newProcess() {
    const pid = ++lastPid;
    return { pid, startToken: String(pid), liveness: 'alive', startedAt: this.night.now, launch: { flags: [] } };
  }

  /** Somebody's `claude -p` in the same folder, which has nothing to do with this run. */
  stray() {
    const { now } = this.night;
    const records = [record.step(now), record.finish(now, LAST_WORDS.done), record.closing()];
    this.as(this.startHeadless('stray', 'Sort the inbox'), () => this.write(...records));
    this.stage.seen.progress.push({ minute: this.stage.minute, run: 'stray' });
  }

  /** A `claude -p` of its own, which it waits for in a call. */
  startChild() {
    this.write(record.call(this.night.now, 'review', { command: './review.sh' }));
    this.childId = this.startHeadless('child', 'Review the diff');
    this.as(this.childId, () => this.step());
  }

  /** The child's failure is for the parent to handle. */
  loseChild() {
    const { now } = this.night;
    this.as(this.childId, () => this.write(record.apiError(now), record.closing()));
    this.write(record.result(now, 'review', 'The review failed'));
    this.step();
  }

  startHeadless(name, prompt) {
    const id = `${name}-${++lastPid}`;
    this.night.session(id, `/work/${this.run.name}`);
    this.as(id, () => this.write({ ...record.prompt(this.night.now, prompt, 'sdk'), entrypoint: 'sdk-cli' }));
    return id;
  }

  /** Acts as another session. */
  as(otherId, act) {
    const { id, wroteAt } = this;
    this.id = otherId;
    act();
    Object.assign(this, { id, wroteAt });
  }

  /** A hook holds the dialog, so that it can be answered. */
  ask() {
    const { night, id } = this;
    const request = { id: `${id} ${night.now}`, kind: 'permission', at: night.now, tool: 'Bash', text: 'npm test' };
    night.client(id, { status: 'waiting', waitingFor: 'permission' });
    night.session(id).requests = [{ ...request, isWhole: true }];
  }

  leaveItemsOpen() {
    const { digest } = this.night.session(this.id);
    digest.own = fold(digest.own, { type: 'task-list', at: this.night.now, open: 2 });
  }

  open(client = {}) {
    this.register(client);
    this.write(record.prompt(this.night.now, this.run.hasPlan ? 'Work through PLAN.md' : undefined));
    this.step();
  }

  register(client) {
    this.id = `${this.run.name}-${++this.sessions}`;
    this.night.session(this.id, `/work/${this.run.name}`);
    this.night.client(this.id, { ...this.newProcess(), status: 'busy', ...client });
  }

  step(isSubagents = false) {
    const records = (this.editsLeft-- > 0 ? record.edit : record.step)(this.night.now);
    this.write(isSubagents ? record.bySubagent(records, this.id) : records);
    this.noteProgress();
  }

  noteProgress() {
    const { minute, seen } = this.stage;
    this.steppedAt = minute;
    seen.progress.push({ minute, run: this.run.name });
  }

  stop(...records) {
    this.write(...records);
    this.night.client(this.id, { status: 'idle' });
  }

  write(...records) {
    const { night, id } = this;
    const { records: before = [], modifiedAt = 0 } = this.files.get(id) ?? {};
    if (this.stage.keepsRecords) this.files.set(id, { records: [...before, ...records.flat()], modifiedAt: night.now });
    if (night.now < modifiedAt) this.reread(id);
    else night.write(id, ...records);
    this.wroteAt = this.stage.minute;
  }

  /** After the clock is set back, transcripts are read anew, as the follower reads them. */
  reread(...ids) {
    for (const id of ids) {
      const { records, modifiedAt } = this.files.get(id);
      const [digest, parse] = [emptyDigest(), createParser()];
      for (const written of records)
        digestLine(digest, JSON.stringify(written), parse, datingFor(modifiedAt, this.night.now));
      this.night.sessions.get(id).digest = digest;
    }
  }
}

/** A script that starts one `claude -p` after another. */
export class LoopAgent extends Agent {
  parentPid = ++lastPid;
  isBetween = false;
  changesAt = 0;
  pauses = [];

  work(isSeen) {
    const { minute, random } = this.stage;
    if (!this.isBetween && minute >= this.changesAt) {
      this.step();
      // However a session ends, another is coming.
      this.stop(record.finish(this.night.now, LAST_WORDS[random.pick(['finished', 'paused', 'question', 'unclear'])]));
      this.changesAt = minute + random.between(0, this.run.longestPause);
    }
    if (!this.isBetween) super.work(isSeen);
    else if (minute >= this.changesAt) this.open();
  }

  begin(episode) {
    if (this.isBetween) this.open();
    episode.usualPause = median(this.pauses);
    super.begin(episode);
    if (episode.kind === 'error-loop') this.stop(record.finish(this.night.now, LAST_WORDS.unclear));
  }

  /** It fails in the same way, session after session, and then gives up. */
  carryOn(episode, isSeen) {
    const { kind, from } = episode;
    const { minute } = this.stage;
    const { now } = this.night;
    if (kind !== 'outage' && kind !== 'error-loop') return super.carryOn(episode, isSeen);
    if (minute - this.wroteAt < 2 || (this.repeats++ >= 6 && this.wroteAt - from > 22)) return;
    this.start();
    if (kind === 'outage') this.stop(record.apiError(now));
    else this.stop(REPEATED[kind](now), record.finish(now, `Try ${minute} did not help.`));
    Object.assign(episode, { triedAt: minute, usualPause: median(this.pauses) });
  }

  resume(episode) {
    if (this.isBetween || episode.kind === 'crash') this.open();
    else super.resume(episode);
  }

  open() {
    this.start();
    this.step();
    this.changesAt = this.stage.minute + this.stage.random.between(10, 34);
  }

  start() {
    const { minute } = this.stage;
    if (this.sessions > 0) this.pauses = [...this.pauses, minute - this.wroteAt].slice(-PAUSES_COUNTED);
    this.isBetween = false;
    this.register({ isHeadless: true, parentPid: this.parentPid });
    const prompt = record.prompt(this.night.now, `Take the next ticket from the list: ${this.sessions}`, 'sdk');
    this.write({ ...prompt, entrypoint: 'sdk-cli' });
  }

  stop(...records) {
    this.write(...records, record.closing());
    this.night.session(this.id).client = null;
    this.isBetween = true;
  }
}
