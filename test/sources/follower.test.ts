import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { claude } from '../../main/agents/claude/agent.ts';
import { Follower } from '../../main/sources/files/follower.ts';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';

const SEEDED = { seed: 20_261_225, numRuns: 150 };
const START = ago(300);

function catchUp(follower) {
  Array.from(follower.catchUp(Date.now()));
  return follower.digest;
}

const follow = (file) => new Follower(file, claude, false);

const MAKERS = [
  (at) => record.prompt(at, 'héllo 🌙'),
  (at) => record.reply(at, 'a "quoted" \\ {brace}'),
  (at) => record.step(at, 'make', 'boom', { isError: true }),
  (at) => record.step(at, 'serve', 'ok', { details: { backgroundTaskId: 'b1' } }),
  (at) => record.call(at, 'open'),
  (at) => record.taskEnded(at, 'b1'),
  (at) => record.scheduleWakeup(at, at + 60_000),
  record.finish,
  record.apiError,
  record.attempt,
  record.interrupt,
  record.closing,
  () => record.bookkeeping(300_000),
];
const DAMAGE = [(text) => text, (text) => text.trimEnd(), (text) => text.slice(0, 40), (text) => `\0\0${text}`];

const transcripts = fc
  .array(fc.tuple(fc.constantFrom(...MAKERS), fc.constantFrom(...DAMAGE, DAMAGE[0], DAMAGE[0])), {
    minLength: 1,
    maxLength: 25,
  })
  .map((parts) =>
    Buffer.from(parts.map(([make, damage], index) => damage(record.lines(make(START + index * 1000)))).join('')),
  );

describe('following a transcript', () => {
  it('gives the same digest however the file was split into appends', () => {
    const file = new Home().path('t.jsonl');
    const cuts = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 12 });
    const property = fc.property(transcripts, cuts, (bytes, fractions) => {
      fs.writeFileSync(file, '');
      const live = follow(file);
      const ends = [
        ...fractions.map((fraction) => Math.floor(fraction * bytes.length)).sort((a, b) => a - b),
        bytes.length,
      ];
      ends.forEach((end, index) => {
        fs.appendFileSync(file, bytes.subarray(ends[index - 1] ?? 0, end));
        catchUp(live);
      });
      expect(live.digest).toEqual(catchUp(follow(file)));
    });
    fc.assert(property, SEEDED);
  });

  it('gives the parser each record once, also one whose newline comes late', () => {
    const file = new Home().path('t.jsonl');
    const given = [];
    const follower = new Follower(
      file,
      {
        createParser:
          () =>
          ({ id }) =>
            given.push(id) && null,
      },
      false,
    );
    for (const text of ['{"id":1}', ' ', '\n{"id":2}', '{"id":3}', '\n{"id":3}\n']) {
      fs.appendFileSync(file, text);
      catchUp(follower);
    }
    expect(given).toEqual([1, 2, 3, 3]);
  });

  it('finds the error after any bytes at all', () => {
    const file = new Home().path('t.jsonl');
    const fields = [
      'message',
      'timestamp',
      'subtype',
      'toolUseResult',
      'content',
      'cron',
      'isApiErrorMessage',
      'quotaLimits',
    ];
    const misshapen = fc
      .tuple(
        fc.constantFrom('assistant', 'user', 'system', 'attachment'),
        fc.dictionary(fc.constantFrom(...fields), fc.jsonValue()),
      )
      .map(([type, rest]) => Buffer.from(record.lines({ type, timestamp: new Date(START).toISOString(), ...rest })));
    const property = fc.property(fc.array(fc.oneof(fc.uint8Array({ maxLength: 300 }), misshapen)), (junk) => {
      fs.writeFileSync(file, Buffer.concat([...junk, Buffer.from(record.lines(record.apiError(ago(1))))]));
      const follower = follow(file);
      expect([catchUp(follower).own.failure?.cause, follower.problem]).toEqual(['overloaded', null]);
    });
    fc.assert(property, { ...SEEDED, numRuns: 500 });
  });

  it.each([
    ['truncated', (file, text) => fs.writeFileSync(file, text)],
    ['rewritten longer', (file, text) => fs.writeFileSync(file, record.lines(record.bookkeeping(9000)) + text)],
    ['replaced', (file, text) => [fs.writeFileSync(`${file}.new`, text), fs.renameSync(`${file}.new`, file)]],
  ])('goes on when it is %s', (_, change) => {
    const file = new Home().append('s', [record.prompt(ago(9)), record.step(ago(8)), record.step(ago(7))]);
    const follower = follow(file);
    catchUp(follower);
    change(file, record.lines(record.apiError(ago(1))));
    expect(catchUp(follower).own).toMatchObject({ progressAt: null, failure: { cause: 'overloaded' } });
  });

  it('remembers a deleted one until it comes back', () => {
    const home = new Home();
    const [before, after] = [ago(8), ago(1)];
    const follower = follow(home.append('s', [record.step(before)]));
    catchUp(follower);
    fs.rmSync(follower.path);
    expect(catchUp(follower).own.progressAt).toBe(before);
    home.append('s', [record.step(after)]);
    expect(catchUp(follower).own.progressAt).toBe(after);
  });

  it('reads back to the start of a loop that is longer than the tail', () => {
    const loop = Array.from({ length: 60 }, (_, index) =>
      record.step(START + index * 1000, 'make', 'x'.repeat(100_000), { isError: true }),
    );
    const file = new Home().append('s', [record.step(START - 1000), ...loop]);
    expect(catchUp(follow(file)).own.progress.failures).toEqual({ count: 60, since: START });
  });
});
