import fs from 'node:fs';
import type { Agent, ParsedRecord, Tokens, Usage } from '../agents/agent.ts';
import { fingerprint } from '../base/fingerprint.ts';
import { maskSecrets } from '../base/masking.ts';
import { plainLine } from '../base/text.ts';
import { latest } from '../base/time.ts';
import { parseSafely } from '../sources/files/digest.ts';
import { firstRecord, readLines } from '../sources/files/json-lines.ts';
import { recordsOn } from '../sources/files/json-records.ts';
import { type CountedTranscript, countedFrom, type Ledger, type RunLedger } from '../storage/ledgers.ts';
import { type Pricer, totalOf } from './prices.ts';

const MB = 1024 * 1024;
/** The records of parallel replies may be interleaved. */
const REPLIES_AT_ONCE = 16;
const MOST = { folders: 50, gitCalls: 1000 };
/** Of longer last words both ends are kept, as a summary opens them and a question closes them. */
const WORDS = { head: 600, tail: 380, masked: 64_000 };
const MAKES_COMMIT = /\bgit\b.{0,200}\b(?:commit|cherry-pick|revert|am)\b/;

/** The time that counts. After `to`, only the rest of a turn that was under way does, and only until `turnsEndBy`. */
export interface Period {
  from: number;
  to: number;
  turnsEndBy: number;
}

export interface Tallying extends Period {
  ledger: Ledger;
  run: RunLedger;
  agent: Agent;
  price: Pricer;
}

/** Adds what is new in one transcript to its run's ledger. Yields between chunks, and throws if it cannot be read. */
export function* tally(path: string, isSubagent: boolean, tallying: Tallying): Generator<void> {
  const { run, agent } = tallying;
  const file = fs.openSync(path, 'r');
  try {
    const { size } = fs.fstatSync(file);
    const first = firstRecord(path);
    const header = (): unknown => first;
    const known = run.transcripts[path];
    // A file that has shrunk was rewritten. Its replies are known, and so do not count again.
    const counted = known && known.offset <= size ? known : countedFrom(yield* findStart(file, size, header, tallying));
    run.transcripts[path] = counted;

    const began = { offset: counted.offset, skipping: counted.skipping, recent: counted.recent };
    const parse = agent.createParser(header);
    const words = { last: run.lastWords };
    let isOver = false;
    const onLine = (line: string): void => {
      for (const value of isOver ? [] : recordsOn(line)) {
        const record = parseSafely(parse, value);
        const at = record?.at ?? counted.lastAt ?? 0;
        isOver ||= isBeyond(at, record, tallying);
        if (isOver) return;
        counted.lastAt = at;
        if (record && !isSubagent && !record.bySubagent) words.last = withWords(words.last, record, at);
        if (record && at >= tallying.from) noteWork(run, record, at);
        for (const usage of agent.readUsage?.(value, header) ?? []) count(usage, at, counted, tallying);
      }
    };
    const reading = readLines(file, counted, size, onLine);
    let step = reading.next();
    for (; !step.done && !isOver; step = reading.next()) yield;
    // A last line without its newline is read again, which counts nothing twice.
    if (step.done) onLine(step.value);
    // The period may yet grow, if the same mission is armed again, so what lies beyond it stays unread.
    if (isOver) run.transcripts[path] = { ...counted, ...began };
    if (words.last && words.last !== run.lastWords) run.lastWords = { ...words.last, text: keepable(words.last.text) };
  } finally {
    fs.closeSync(file);
  }
}

/** Steps back from the end until it is before the period, so that a session's earlier days are not read. */
function* findStart(file: number, size: number, header: () => unknown, tallying: Tallying): Generator<void, number> {
  for (let length = 2 * MB; length < size; length *= 2) {
    const offset = size - length;
    const parse = tallying.agent.createParser(header);
    let newest: number | null = null;
    yield* readLines(file, { offset, skipping: true }, offset + MB / 4, (line) => {
      newest = latest(newest, ...recordsOn(line).map((value) => parseSafely(parse, value)?.at));
    });
    if ((newest ?? Infinity) < tallying.from) return offset;
  }
  return 0;
}

function isBeyond(at: number, record: ParsedRecord | null, { to, turnsEndBy }: Period): boolean {
  const startsTurn = !record?.bySubagent && record?.events.some(({ type }) => type === 'prompt');
  return at > (startsTurn ? to : turnsEndBy);
}

function withWords(before: RunLedger['lastWords'], { events }: ParsedRecord, at: number): RunLedger['lastWords'] {
  const reply = events.filter((event) => event.type === 'reply').findLast(({ text }) => text.trim() !== '');
  if (!reply || at < (before?.at ?? 0)) return before;
  if (before?.replyId !== reply.id) return { replyId: reply.id, at, text: reply.text };
  const isReadAgain = at === before.at && keepable(before.text).endsWith(keepable(reply.text).slice(-WORDS.tail));
  return isReadAgain ? before : { ...before, at, text: `${before.text.slice(-WORDS.masked)}\n${reply.text}` };
}

/** Masked before it is cut, since half a secret has no shape to know it by. */
function keepable(words: string): string {
  const masked = maskSecrets(
    words.length > 2 * WORDS.masked ? words.slice(0, WORDS.masked) + words.slice(-WORDS.masked) : words,
  );
  const lines = masked.split(/\r?\n/).map((line) => plainLine(line, 2 * WORDS.masked));
  const letters = [
    ...lines
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
  ];
  const isShort = letters.length <= WORDS.head + WORDS.tail + 3;
  return (isShort ? letters : [...letters.slice(0, WORDS.head), ' … ', ...letters.slice(-WORDS.tail)]).join('');
}

function noteWork(run: RunLedger, { events, cwd }: ParsedRecord, at: number): void {
  if (!events.some(({ type }) => type === 'prompt' || type === 'reply' || type === 'result')) return;
  run.firstAt = Math.min(run.firstAt ?? at, at);
  run.lastAt = latest(run.lastAt, at);
  if (cwd && !run.folders.includes(cwd) && run.folders.length < MOST.folders) run.folders.push(cwd);
  if (events.some((event) => event.type === 'call' && MAKES_COMMIT.test(event.call.command ?? '')))
    run.gitCallsAt = [...run.gitCallsAt, at].slice(-MOST.gitCalls);
}

function count(usage: Usage, at: number, counted: CountedTranscript, { ledger, run, price, from }: Tallying): void {
  if (usage.type === 'bill') {
    counted.bills[usage.model] = [usage.tokens, usage.usd];
    return;
  }
  counted.model = usage.model ?? counted.model;
  if (usage.type === 'model') return;

  const tokens = totalOf(usage.tokens);
  const beganAt = startOfReply(usage.id, at, counted);
  // A forked session begins with copies of another's records, which have the same ids and times.
  const key = fingerprint(`${usage.id} ${beganAt}`);
  // A later record of a reply may have more output than the first.
  const [tokensBefore, usdBefore] = ledger.replies[key] ?? [0, 0];
  if (beganAt < from || tokens <= tokensBefore) return;
  const model = counted.model ?? 'an unnamed model';
  const usd = usage.usd ?? price(model, usage.tokens, at);
  ledger.replies[key] = [tokens, usd ?? 0];
  run.tokens = (run.tokens ?? 0) + tokens - tokensBefore;
  if (usd !== null) run.usd += usd - usdBefore;
  else addUnpriced(run, model, tokensBefore > 0 ? { output: tokens - tokensBefore } : usage.tokens);
}

function addUnpriced({ unpriced }: RunLedger, model: string, tokens: Partial<Tokens>): void {
  const sum = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...unpriced[model] };
  for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) sum[kind] += tokens[kind] ?? 0;
  unpriced[model] = sum;
}

function startOfReply(id: string, at: number, counted: CountedTranscript): number {
  const known = counted.recent.find(([other]) => other === id);
  if (!known) counted.recent = [...counted.recent.slice(1 - REPLIES_AT_ONCE), [id, at]];
  return known?.[1] ?? at;
}
