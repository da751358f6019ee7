import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { dryRun } from '../../main/engine/once.ts';
import { LINE_LIMIT } from '../../main/sources/files/json-lines.ts';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';

const MB = 1024 * 1024;
const summary = ({ id, state, cause }) => `${id} ${state}${cause ? `/${cause}` : ''}`;
const seen = async (home) => (await dryRun(home.places)).snapshot;
const states = async (home) => (await seen(home)).sessions.map(summary).sort();
const minutesSince = (utc) => Math.round((Date.now() - Date.parse(utc)) / 60_000);
const failed = () => [record.prompt(ago(40)), record.step(ago(30)), record.apiError(ago(29))];

describe('a transcript reads the same', () => {
  const whole = record.lines(failed());
  it.each([
    ['with bookkeeping after it, and a fresh mtime', whole + record.lines(record.bookkeeping(), { type: 'assistant' })],
    [
      'with a line of several MB and then 200 KB at its end',
      whole + record.lines(record.bookkeeping(5 * MB), record.bookkeeping(200_000)),
    ],
    ['with a line beyond the limit', `${whole}${record.lines(record.reply(ago(1), 'x'.repeat(LINE_LIMIT)))}`],
    [
      'with half a record in front of the error',
      whole.replace(/\n(?=[^\n]+\n$)/, '\n{"type":"assistant","message":{"content":"a \\"{ b'),
    ],
    ['with two records on one line', whole.replace(/\n(?=[^\n]+\n$)/, '')],
    ['with runs of NUL bytes', whole.replaceAll('\n', `\n${'\0'.repeat(4000)}`)],
    ['with a last line still being written', `${whole}${JSON.stringify(record.reply(ago(1))).slice(0, -9)}`],
    ['with a line of ten million tiny objects', `{"type":"progress","data":[${'{},'.repeat(10e6)}{}]}\n${whole}`],
    ['without its last newline', whole.trimEnd()],
    ['with a BOM and CRLF', `\uFEFF${whole.replaceAll('\n', '\r\n')}`],
    [
      'with records of unknown types',
      whole + record.lines({ type: 'new-thing', timestamp: new Date().toISOString() }, { type: 7 }),
    ],
  ])('%s', async (_, text) => {
    const home = new Home();
    home.write(home.transcriptPath('s'), text);
    const { sessions, problems } = await seen(home);
    expect([sessions.map(summary), minutesSince(sessions[0].lastProgressUtc), problems]).toEqual([
      ['s failed/overloaded'],
      30,
      [],
    ]);
  });

  it('when it is 1 GB long', async () => {
    const home = new Home();
    const file = home.write(home.transcriptPath('s'), '');
    fs.truncateSync(file, 1024 * MB);
    fs.appendFileSync(file, `\n${whole}`);
    expect(await states(home)).toEqual(['s failed/overloaded']);
  });
});

describe('time', () => {
  it('is no later than the mtime, so a record dated tomorrow keeps nothing alive', async () => {
    const home = new Home();
    const file = home.append('s', [record.step(ago(-24 * 60))]);
    fs.utimesSync(file, new Date(ago(180)), new Date(ago(180)));
    expect(minutesSince((await seen(home)).lastProgressUtc)).toBe(180);
  });

  it('is no later than the next record, so retries do not renew a record dated tomorrow', async () => {
    const home = new Home();
    home.append('s', [record.step(ago(-24 * 60)), record.retry(ago(90), 1), record.retry(ago(0), 2)]);
    const { lastProgressUtc, sessions } = await seen(home);
    expect([minutesSince(lastProgressUtc), sessions[0].state]).toEqual([90, 'stalled']);
  });

  it('is not taken from a file that is itself dated tomorrow', async () => {
    const home = new Home();
    const file = home.append('s', [record.step(ago(180)), record.step(ago(-24 * 60))]);
    fs.utimesSync(file, new Date(ago(-24 * 60)), new Date(ago(-24 * 60)));
    expect(minutesSince((await seen(home)).lastProgressUtc)).toBe(180);
  });

  it('falls back on the mtime only when no record is known, which is a problem', async () => {
    const home = new Home();
    const file = home.write(home.transcriptPath('s'), '{"kind":"other"}\n');
    fs.utimesSync(file, new Date(ago(45)), new Date(ago(45)));
    home.write(home.transcriptPath('wide'), Buffer.from(`\uFEFF${record.lines(failed())}`, 'utf16le'));
    home.append('summary', [{ type: 'summary' }]);
    const { sessions, problems } = await seen(home);
    expect(minutesSince(sessions.find(({ id }) => id === 's').lastProgressUtc)).toBe(45);
    expect(sessions.find(({ id }) => id === 'summary').lastProgressUtc).toBeNull();
    expect(problems.toSorted()).toEqual([
      expect.stringContaining('no record of a known type'),
      expect.stringContaining('UTF-16'),
    ]);
  });
});

describe('finding sessions', () => {
  it('folds flat and nested subagents, and other files, into one', async () => {
    const home = new Home();
    const folder = path.dirname(home.append('s', [record.prompt(ago(60)), record.finish(ago(50))]));
    home.write(path.join(folder, 'agent-a1.jsonl'), record.lines(record.bySubagent(record.finish(ago(40)), 's')));
    home.write(
      path.join(folder, 's/subagents/flow/agent-a2.jsonl'),
      record.lines(record.bySubagent(record.step(ago(2)), 's')),
    );
    home.write(path.join(folder, 's/journal.jsonl'), '{"step":1}\n');
    const { sessions, problems } = await seen(home);
    expect([sessions.map(summary), minutesSince(sessions[0].lastProgressUtc), problems]).toEqual([
      ['s working'],
      2,
      [],
    ]);
  });

  it("does not take a subagent's failure for its parent's", async () => {
    const home = new Home();
    const file = home.append('s', [record.prompt(ago(9)), record.step(ago(8))]);
    home.write(
      file.replace('.jsonl', '/subagents/agent-a.jsonl'),
      record.lines(record.bySubagent([record.apiError(ago(7))], 's')),
    );
    expect(await states(home)).toEqual(['s working']);
  });

  it('lists old sessions only while they are alive', async () => {
    const home = new Home();
    for (const id of ['old', 'alive']) {
      fs.utimesSync(home.append(id, [record.finish(ago(3000))]), new Date(ago(3000)), new Date(ago(3000)));
    }
    home.register('alive', { status: 'idle' });
    expect(await states(home)).toEqual(['alive idle']);
  });

  it('names a session after the folder it started in', async () => {
    const home = new Home();
    home.append('s', [{ ...record.reply(ago(1)), cwd: '/work/shop/src/cart' }], '/work/shop');
    expect((await seen(home)).sessions[0]).toMatchObject({ cwd: '/work/shop', folder: 'shop' });
  });

  it('watches one root when the other is missing, and says so', async () => {
    const home = new Home().configure({ projectsPath: ['~/nowhere', '~/.claude/projects'] });
    home.append('s', failed());
    const { sessions, problems } = await seen(home);
    expect([sessions.length, problems]).toEqual([
      1,
      [`Transcripts in ${home.path('nowhere')} cannot be read: it does not exist`],
    ]);
  });

  it('follows CLAUDE_CONFIG_DIR, and also reads ~/.config/claude', async () => {
    const home = new Home();
    home.write('moved/projects/-a/a.jsonl', record.lines(failed()));
    home.write('.config/claude/projects/-b/b.jsonl', record.lines(failed()));
    const { out } = await home.start(['status', '--json'], { env: { CLAUDE_CONFIG_DIR: home.path('moved') } }).ended;
    expect(
      JSON.parse(out)
        .sessions.map(({ id }) => id)
        .sort(),
    ).toEqual(['a', 'b']);
  });

  it('counts the output of the foreground command, but not that of a background one', async () => {
    const home = new Home();
    home.append('s', [
      record.step(ago(40), 'serve', 'ok', { details: { backgroundTaskId: 'bg' } }),
      record.call(ago(30), 'a'),
    ]);
    const tasks = `tmp/${process.platform === 'win32' ? 'claude' : `claude-${process.getuid()}`}/-work-s/s/tasks`;
    home.write(`${tasks}/bg.output`, 'GET / 200');
    expect((await home.json('status')).sessions.map(summary)).toEqual(['s stalled/tool']);
    home.write(`${tasks}/fg.output`, 'compiling');
    expect((await home.json('status')).sessions.map(summary)).toEqual(['s working']);
  });
});

describe('crashed needs evidence', () => {
  const onLinux = process.platform === 'linux';
  it.each([
    ['a live process', {}, 's working'],
    ['no registry', null, 's working'],
    ['a dead pid', { pid: 4_000_001 }, 's crashed'],
    ['a reused pid', { procStart: '1' }, onLinux ? 's crashed' : 's working'],
    ["another machine's pid", { pid: 4_000_001, pidDomain: 'linux:elsewhere:pid:[1]' }, 's working'],
  ])('%s', async (_, entry, expected) => {
    const home = new Home();
    home.append('s', [record.prompt(ago(2)), record.call(ago(1), 'a')]);
    if (entry) home.register('s', { startedAt: Date.now() - 1, ...entry });
    expect(await states(home)).toEqual([expected]);
  });

  it.each([
    ['after an unanswered call', [record.call(ago(1), 'a')], 's crashed'],
    ['after a finished turn', record.finish(ago(1)), 's exited'],
  ])('the closing record %s', async (_, records, expected) => {
    const home = new Home();
    home.append('s', [records, record.closing()]);
    expect(await states(home)).toEqual([expected]);
  });
});
