import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { AGENTS } from '../../main/agents/kinds.ts';
import { groupBy } from '../../main/base/lists.ts';
import { HOUR, MINUTE } from '../../main/base/time.ts';
import { settingsSchema } from '../../main/config/settings.ts';
import { loopingIn } from '../../main/core/session/results.ts';
import { digestLine, emptyDigest } from '../../main/sources/files/digest.ts';
import { SHARED } from '../support/shared.ts';

// Healthy work that people published, record by record through the real readers and the rule for getting somewhere.

const FOLDER = path.join(SHARED, 'real-work');
const UNBOUNDED = { ceiling: Infinity, incredible: Infinity };
/** A longer gap may be a permission dialog or a sleeping machine, and is not counted as work. */
const LONGEST_GAP = 15 * MINUTE;

function* sessions() {
  for (const name of fs.readdirSync(FOLDER).filter((file) => file.endsWith('.jsonl.gz'))) {
    const lines = String(gunzipSync(fs.readFileSync(path.join(FOLDER, name))))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const [file, own] of groupBy(lines, (line) => line.file))
      yield { file, records: own.map(({ record }) => record) };
  }
}

/** The session's activity after each of its dated records, and for how long it had been in a turn before that one. */
function* replay({ file, records }) {
  const parse = AGENTS.find(({ id }) => file.startsWith(`${id}/`)).createParser(() => records[0]);
  const digest = emptyDigest();
  for (const record of records) {
    const { turn, lastEventAt } = digest.own;
    digestLine(digest, JSON.stringify(record), parse, UNBOUNDED);
    const gap = digest.own.lastEventAt - lastEventAt;
    if (digest.own.lastEventAt !== null) yield [digest.own, turn === 'open' && gap <= LONGEST_GAP ? gap : 0];
  }
}

/** The pages that one policy gives, and the highest that the clock comes. */
class Tally {
  pages = new Set();
  highestClockMinutes = 0;

  constructor(settings) {
    this.policy = settingsSchema.parse(settings);
  }

  add({ progress, lastEventAt }) {
    const loop = loopingIn(progress, this.policy);
    if (loop && loop.dueAt <= lastEventAt) this.pages.add(loop.since);
    this.highestClockMinutes = Math.max(this.highestClockMinutes, Math.ceil(progress.clockMs / MINUTE));
  }

  get figures() {
    return { falsePages: this.pages.size, highestClockMinutes: this.highestClockMinutes };
  }
}

it('no real work is taken for a looping run', () => {
  const [usual, hasty] = [new Tally({}), new Tally({ stallMinutes: 1 })];
  // A resumed session repeats the records of the one before it, so whatever is counted is known by its time.
  const [worked, steps] = [new Map(), new Set()];
  let runs = 0;
  for (const session of sessions()) {
    const stepsBefore = steps.size;
    for (const [activity, workedMs] of replay(session)) {
      const { lastEventAt, progress } = activity;
      if (workedMs > 0) worked.set(lastEventAt, workedMs);
      if (progress.last) steps.add(`${progress.last.id} ${progress.last.at}`);
      usual.add(activity);
      hasty.add(activity);
    }
    if (steps.size > stepsBefore) runs += 1;
  }
  const hours = Math.round([...worked.values()].reduce((sum, ms) => sum + ms, 0) / HOUR);
  console.log(`${hours} hours, ${runs} runs, ${steps.size} steps`);
  console.table([usual.figures]);

  expect([...usual.pages]).toEqual([]);
  // Readers that saw nothing would find no page either.
  expect(hours).toBeGreaterThan(200);
  expect(hasty.pages.size).toBeGreaterThan(0);
}, 300_000);
