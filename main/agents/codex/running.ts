import { MINUTE } from '../../base/time.ts';
import type { Call } from '../../core/session/events.ts';

/** A command that prints for longer may print the same for ever, so each piece is then judged alone. */
const JUDGED_WHOLE_FOR = 10 * MINUTE;
const COMMANDS_KEPT = 16;
const EDGE_LENGTH = 4000;

/** A command or a script that had not ended when its call returned. Its output comes in pieces, one for each poll. */
export interface Running {
  call: Call;
  input: string;
  /** What a poll names it by. It differs on every run. */
  handle: string | null;
  output: string;
  /** Until then its pieces are no steps of a loop: where they are cut differs on every run too. */
  isWholeUntil: number;
}

export class RunningCommands {
  private all: Running[] = [];

  /** One that is begun again before it has ended may never end, and so never be judged whole. */
  add({ call, input }: Pick<Running, 'call' | 'input'>, handle: string | null, at: number): Running {
    const isAgain = this.all.some((other) => other.call.command === call.command);
    const running = { call, input, handle, output: '', isWholeUntil: isAgain ? 0 : at + JUDGED_WHOLE_FOR };
    this.all = [...this.all.slice(1 - COMMANDS_KEPT), running];
    return running;
  }

  /** Where a script keeps the handle to itself, it is taken to be the latest. */
  find(handle: string | null): Running | undefined {
    return this.all.findLast((running) => handle === null || (running.handle ?? handle) === handle);
  }

  append(running: Running, piece: string): void {
    const output = running.output + piece;
    running.output =
      output.length > 2 * EDGE_LENGTH ? output.slice(0, EDGE_LENGTH) + output.slice(-EDGE_LENGTH) : output;
  }

  remove(running: Running): void {
    this.all = this.all.filter((other) => other !== running);
  }
}
