import fs from 'node:fs';
import path from 'node:path';
import type { Agent, Header, ParsedRecord, Parser, Usage } from '../../agents/agent.ts';
import { AGENTS } from '../../agents/kinds.ts';
import { fingerprint } from '../../base/fingerprint.ts';
import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';
import { latest } from '../../base/time.ts';
import { type CountedTranscript, countedFrom } from '../../storage/ledgers.ts';
import { listOrEmpty, statOrNull } from '../../system/files.ts';
import { openStored, type StoredTranscript } from '../database/reading.ts';
import type { Period, UsageCursor, UsageRead, UsageRequest } from '../source.ts';
import { parseSafely } from './digest.ts';
import { firstRecord, readLines } from './json-lines.ts';
import { recordsOn } from './json-records.ts';
import { inSlices } from './slices.ts';
import { identify, MAX_DEPTH } from './transcript.ts';

const MB = 1024 * 1024;
/** The records of parallel replies may be interleaved. */
const REPLIES_AT_ONCE = 16;
const RECORDS_OF_A_REPLY = 64;
const MOST = { folders: 50, gitCalls: 1000 };
/** Of longer last words both ends are kept, as a summary opens them and a question closes them. */
const WORDS = { head: 600, tail: 380, masked: 64_000 };
const MAKES_COMMIT = /\bgit\b.{0,200}\b(?:commit|cherry-pick|revert|am)\b/;

/** One run's read while it is under way. */
interface UsageScope extends Period, UsageRead {
  agent: Agent;
}

/** Reads what is new in each run's transcripts. */
export function readUsage(requests: UsageRequest[], period: Period): Promise<UsageRead[]> {
  function* readAll(): Generator<void, UsageRead[]> {
    const reads: UsageRead[] = [];
    for (const { agentIds, cursor } of requests) {
      const read = { replies: [], cursor: structuredClone(cursor) };
      reads.push(read);
      for (const [file, agentId] of Object.entries(agentIds)) {
        const agent = AGENTS.find(({ id }) => id === agentId);
        if (agent) yield* readSession(file, { agent, ...period, ...read });
        yield;
      }
    }
    return reads;
  }
  return inSlices(readAll());
}

function* readSession(transcript: string, scope: UsageScope): Generator<void> {
  const { cursor, agent, from } = scope;
  if (agent.database) {
    try {
      yield* readStored(transcript, openStored(transcript, agent, agent.database), scope);
    } catch {
      // A scan names a database that cannot be read. The next count goes on from here.
    }
    return;
  }
  const identity = identify(transcript, agent);
  const folder = identity ? agent.layout.subagentFolder?.(transcript, identity.id) : undefined;
  for (const file of [transcript, ...subagentFiles(folder, agent, from)]) {
    const stats = statOrNull(file);
    if (!stats?.isFile() || stats.size === cursor.transcripts[file]?.offset) continue;
    try {
      yield* readFile(file, file !== transcript || identity?.isSubagent === true, scope);
    } catch {
      // A scan names a transcript that cannot be read. Here it costs only its own figures.
    }
  }
}

function subagentFiles(folder: string | undefined, agent: Agent, since: number, depth = 0): string[] {
  if (folder === undefined || depth > MAX_DEPTH) return [];
  return listOrEmpty(folder).flatMap((name) => {
    const file = path.join(folder, name);
    if (!agent.layout.isTranscript(name)) return subagentFiles(file, agent, since, depth + 1);
    return (statOrNull(file)?.mtimeMs ?? 0) >= since ? [file] : [];
  });
}

/** Reads what is new in one transcript. Yields between chunks, and throws if it cannot be read. */
function* readFile(path: string, isSubagent: boolean, scope: UsageScope): Generator<void> {
  const { cursor, agent, from } = scope;
  const file = fs.openSync(path, 'r');
  try {
    const { size } = fs.fstatSync(file);
    const first = firstRecord(path);
    const header = (): unknown => first;
    const known = cursor.transcripts[path];
    // A file that has shrunk was rewritten. Its replies are known, and so do not count again.
    const counted =
      known && known.offset <= size
        ? known
        : countedFrom(yield* findStart(file, size, () => agent.createParser(header, path), from));
    cursor.transcripts[path] = counted;

    const began = { offset: counted.offset, skipping: counted.skipping, recent: counted.recent };
    const parse = agent.createParser(header, path);
    const tally = new Tally(counted, isSubagent, header, scope);
    const onLine = (line: string): void => {
      for (const value of tally.isOver ? [] : recordsOn(line)) tally.add(parseSafely(parse, value), value);
    };
    const reading = readLines(file, counted, size, onLine);
    let step = reading.next();
    for (; !step.done && !tally.isOver; step = reading.next()) yield;
    // A last line without its newline is read again, which counts nothing twice.
    if (step.done) onLine(step.value);
    // The period may yet grow, if the same mission is armed again, so what lies beyond it stays unread.
    if (tally.isOver) cursor.transcripts[path] = { ...counted, ...began };
    tally.keepWords();
  } finally {
    fs.closeSync(file);
  }
}

/** Reads what is new of a session in a database, where an offset counts records. */
function* readStored(
  path: string,
  { end, isSubagent, header, read }: StoredTranscript,
  scope: UsageScope,
): Generator<void> {
  const known = scope.cursor.transcripts[path];
  if (known?.offset === end) return;
  const counted = known && known.offset < end ? known : countedFrom(0);
  scope.cursor.transcripts[path] = counted;
  const tally = new Tally(counted, isSubagent, header, scope);
  // A reply takes several records, so the parser is first shown those before the offset.
  const reading = read(Math.max(0, counted.offset - RECORDS_OF_A_REPLY), end, (record, value, position) => {
    if (position < counted.offset) return;
    tally.add(record, value);
    if (!tally.isOver) counted.offset = position + 1;
  });
  while (!tally.isOver && !reading.next().done) yield;
  tally.keepWords();
}

/** Counts one transcript's records, until one lies beyond the period. */
class Tally {
  isOver = false;
  private words: UsageCursor['lastWords'];

  constructor(
    private readonly counted: CountedTranscript,
    private readonly isSubagent: boolean,
    private readonly header: Header,
    private readonly scope: UsageScope,
  ) {
    this.words = scope.cursor.lastWords;
  }

  add(record: ParsedRecord | null, value: unknown): void {
    const { counted, scope } = this;
    const at = record?.at ?? counted.lastAt ?? 0;
    this.isOver ||= isBeyond(at, record, scope);
    if (this.isOver) return;
    counted.lastAt = at;
    if (record && !this.isSubagent && !record.bySubagent) this.words = withWords(this.words, record, at);
    if (record && at >= scope.from) noteWork(scope.cursor, record, at);
    for (const usage of scope.agent.readUsage?.(value, this.header) ?? []) noteUsage(usage, at, counted, scope);
  }

  keepWords(): void {
    const { words, scope } = this;
    if (words && words !== scope.cursor.lastWords)
      scope.cursor.lastWords = { ...words, text: maskedExcerpt(words.text) };
  }
}

/** Steps back from the end until it is before the period, so that a session's earlier days are not read. */
function* findStart(file: number, size: number, createParser: () => Parser, from: number): Generator<void, number> {
  for (let length = 2 * MB; length < size; length *= 2) {
    const offset = size - length;
    const parse = createParser();
    let newest: number | null = null;
    yield* readLines(file, { offset, skipping: true }, offset + MB / 4, (line) => {
      newest = latest(newest, ...recordsOn(line).map((value) => parseSafely(parse, value)?.at));
    });
    if ((newest ?? Infinity) < from) return offset;
  }
  return 0;
}

function isBeyond(at: number, record: ParsedRecord | null, { to, turnsEndBy }: Period): boolean {
  const startsTurn = !record?.bySubagent && record?.events.some(({ type }) => type === 'prompt');
  return at > (startsTurn ? to : turnsEndBy);
}

function withWords(before: UsageCursor['lastWords'], { events }: ParsedRecord, at: number): UsageCursor['lastWords'] {
  const reply = events.filter((event) => event.type === 'reply').findLast(({ text }) => text.trim() !== '');
  if (!reply || at < (before?.at ?? 0)) return before;
  if (before?.replyId !== reply.id) return { replyId: reply.id, at, text: reply.text };
  const isReadAgain =
    at === before.at && maskedExcerpt(before.text).endsWith(maskedExcerpt(reply.text).slice(-WORDS.tail));
  return isReadAgain ? before : { ...before, at, text: `${before.text.slice(-WORDS.masked)}\n${reply.text}` };
}

/** An excerpt with its secrets masked. That comes before the cut, since half a secret has no shape to know it by. */
function maskedExcerpt(words: string): string {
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

function noteWork(cursor: UsageCursor, { events, cwd }: ParsedRecord, at: number): void {
  if (!events.some(({ type }) => type === 'prompt' || type === 'reply' || type === 'result')) return;
  cursor.firstAt = Math.min(cursor.firstAt ?? at, at);
  cursor.lastAt = latest(cursor.lastAt, at);
  if (cwd && !cursor.folders.includes(cwd) && cursor.folders.length < MOST.folders) cursor.folders.push(cwd);
  if (events.some((event) => event.type === 'call' && MAKES_COMMIT.test(event.call.command ?? '')))
    cursor.gitCallsAt = [...cursor.gitCallsAt, at].slice(-MOST.gitCalls);
}

function noteUsage(usage: Usage, at: number, counted: CountedTranscript, { replies, from }: UsageScope): void {
  if (usage.type === 'bill') {
    counted.bills[usage.model] = [usage.tokens, usage.usd];
    return;
  }
  counted.model = usage.model ?? counted.model;
  if (usage.type === 'model') return;

  const beganAt = startOfReply(usage.id, at, counted);
  // A forked session begins with copies of another's records, which have the same ids and times.
  const key = fingerprint(`${usage.id} ${beganAt}`);
  if (beganAt >= from) replies.push({ key, at, model: counted.model, tokens: usage.tokens, usd: usage.usd });
}

function startOfReply(id: string, at: number, counted: CountedTranscript): number {
  const known = counted.recent.find(([other]) => other === id);
  if (!known) counted.recent = [...counted.recent.slice(1 - REPLIES_AT_ONCE), [id, at]];
  return known?.[1] ?? at;
}
