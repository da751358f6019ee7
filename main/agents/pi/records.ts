import { SECOND } from '../../base/time.ts';
import type { Failure } from '../../core/session/events.ts';
import type { Header, ParsedRecord, Parser, UndatedEvent } from '../agent.ts';
import { causeInText } from '../errors.ts';
import { asNumber, asObject, asText, asTime, blocksOf, type Json, textOf } from '../json.ts';
import { resetTimeIn } from '../limit-reset.ts';
import { callOf, fingerprintImages, type ToolNames } from '../tools.ts';
import { NUDGE_TYPE } from './extension-files.ts';

const NEWEST_VERSION = 3;
/** Known, and of no consequence. `usage` is written while the cache is kept warm, also when the session is idle or hung. */
const BOOKKEEPING =
  /^(session|session_info|\w+_change|custom|custom_message|context_edit|branch_summary|label|usage|message\/(system|custom|bashExecution|\w+Summary))$/;
const SHELL = /^(bash|powershell)$/;
const TOOLS: ToolNames = {
  read: /^(read|grep|find|ls)$/,
  edit: /^(edit|write)$/,
  delegate: /^subagent$/,
  shell: SHELL,
};

export function isStep(line: string): boolean {
  return /"role":"toolResult"|"stopReason":"toolUse"/.test(line);
}

export function createParser(header: Header): Parser {
  const { version, cwd } = asObject(header());
  const isNewer = (asNumber(version) ?? 0) > NEWEST_VERSION;
  /** The last reply if it failed or was cut off, and whether the client has taken it out of the model's context. */
  let last: { id: unknown; isRetriable: boolean; isDropped: boolean } | null = null;

  return (value) => {
    const entry = asObject(value);
    const at = asTime(entry.timestamp);
    const title = entry.type === 'session_info' ? asText(entry.name) : null;
    const record: ParsedRecord = { at, cwd: asText(cwd), title, events: [] };
    if (isNewer) return { ...record, isUnknown: true };
    if (at === null) return null;

    // It does that before it tries again. It does so before a compaction too, and one that fails leaves no record.
    if (entry.type === 'context_edit' && last && entry.targetId === last.id) {
      last.isDropped = true;
      if (last.isRetriable) return { ...record, withdrawsLast: true, events: [{ type: 'retry' }] };
    }
    if (entry.type === 'compaction' && last?.isDropped)
      return { ...record, withdrawsLast: true, events: [{ type: 'compacted' }, { type: 'turn-started' }] };
    const events = eventsOf(entry, at);
    if (!events) return { ...record, isUnknown: true };
    const [first] = events;
    const isRetriable = first?.type === 'failure' && first.failure.cause !== 'too_long';
    const mayBeDropped = first?.type === 'failure' || asObject(entry.message).stopReason === 'length';
    if (first) last = mayBeDropped ? { id: entry.id, isRetriable, isDropped: false } : null;
    return { ...record, events };
  };
}

function eventsOf(entry: Json, at: number): UndatedEvent[] | null {
  const message = asObject(entry.message);
  const kind = entry.type === 'message' ? `message/${asText(message.role)}` : (asText(entry.type) ?? '');
  const text = textOf(message.content);
  if (kind === 'compaction') return [{ type: 'compacted' }];
  if (kind === 'message/user') return [{ type: 'prompt', origin: 'person', text }];
  if (kind === 'message/assistant') return replyEvents(asText(entry.id) ?? `${at}`, message, at);
  if (kind === 'message/toolResult') {
    const rest = fingerprintImages(blocksOf(message.content).map(({ data }) => data));
    const id = asText(message.toolCallId) ?? '';
    return [{ type: 'result', id, hasFailed: message.isError === true, text, rest }];
  }
  // Whether another extension's message starts a turn is not recorded.
  if (kind === 'custom_message' && entry.customType === NUDGE_TYPE)
    return [{ type: 'prompt', origin: 'program', text: textOf(entry.content) }];
  return BOOKKEEPING.test(kind) ? [] : null;
}

function replyEvents(id: string, message: Json, at: number): UndatedEvent[] {
  if (message.stopReason === 'aborted') return [{ type: 'interrupted' }];
  if (message.stopReason === 'error') {
    const text = (asText(message.errorMessage) ?? '').slice(0, 1000);
    return [{ type: 'failure', failure: failureOf(text, at), text }];
  }
  const calls = blocksOf(message.content).filter(({ type }) => type === 'toolCall');
  const reply = { type: 'reply', id, turn: 'open', text: textOf(message.content) } as const;
  if (calls.length > 0) return [reply, ...calls.map(callEvent)];
  // A reply that ran out of tokens has no last words, whatever it began with.
  return message.stopReason === 'length'
    ? [reply, { ...reply, turn: 'ended', text: '' }]
    : [{ ...reply, turn: 'ended' }];
}

function failureOf(text: string, at: number): Failure {
  const isLimit = /usage.limit/i.test(text);
  return isLimit
    ? { cause: 'rate_limit', limit: { resetAt: resetTimeIn(text, at) } }
    : { cause: causeInText(text), limit: null };
}

function callEvent(block: Json): UndatedEvent {
  const tool = asText(block.name) ?? 'a tool';
  const args = asObject(block.arguments);
  const timeout = SHELL.test(tool) ? asNumber(args.timeout) : null;
  const call = callOf(TOOLS, asText(block.id) ?? '', tool, args, timeout && timeout * SECOND);
  return { type: 'call', call, input: JSON.stringify(args) };
}
