import { MINUTE } from '../../main/base/time.ts';
import * as record from '../support/records.ts';
import { Agent } from './agent.ts';

const POLL_EVERY = 45;

/** A wrapped command with no agent beneath it, whose output is its progress. */
export class CommandAgent extends Agent {
  open() {
    const { night, run } = this;
    const place = { cwd: `/work/${run.name}`, hostId: '', host: 'laptop', pid: 77, sessions: [], strangers: [] };
    this.command = { id: `${run.name}-1`, name: 'train', lineId: run.name, startedAt: night.now, exit: null, ...place };
    night.commands.push(this.command);
    this.step();
  }

  begin({ kind }) {
    this.step();
    const code = { done: 0, exit: 3 }[kind];
    if (code !== undefined) this.command.exit = { at: this.night.now, code, signal: null, isByCtrlC: false };
  }

  step() {
    this.command.outputAt = this.night.now;
    this.noteProgress();
  }
}

/**
 * A session that polls an empty queue on schedule all night. The oracle is not told of it, since it must change nothing:
 * it is no fault, and hides no silence.
 */
export class Poller extends Agent {
  dueAt = 0;

  constructor(stage) {
    super({ name: 'poller', episodes: [] }, stage);
  }

  advance() {
    const { minute } = this.stage;
    const { now } = this.night;
    if (minute === 0) this.register();
    if (minute < this.dueAt) return;
    // Its first round finds something new: that the queue is empty.
    this.dueAt = minute === 0 ? 1 : minute + POLL_EVERY;
    const wakeUp = record.scheduleWakeup(now, now + (this.dueAt - minute) * MINUTE);
    this.stop(
      record.prompt(now, 'Poll', 'scheduled'),
      record.step(now, 'ls queue'),
      wakeUp,
      record.finish(now, 'Empty.'),
    );
  }
}
