import type { AsksBefore } from '../../core/session/facts.ts';
import { REPLY_MARK, STOP_MARK } from '../../core/session/nudge-text.ts';
import type { ParsedRecord, Parser, UndatedEvent } from '../agent.ts';
import { stopByHook } from '../hook/reports.ts';
import { asNumber, asObject, asText, asTime, blocksOf, type Json, textOf } from '../json.ts';

import { failureOf } from './failures.ts';
import { TaskList } from './task-list.ts';
import { callEvents, endedTaskEvents, resultEvents, wakeFiredEvent } from './tools.ts';

type Origin = Extract<UndatedEvent, { type: 'prompt' }>['origin'];
/** Corrects a record's events by what the records before it said. */
type Correction = (record: Json, events: UndatedEvent[]) => UndatedEvent[];

/** Known, and of no consequence. Knowing them keeps a transcript of nothing else from being judged by its mtime. */
const BOOKKEEPING =
  /^(summary|mode|permission-mode|atis-latch|(ai|custom)-title|last-prompt|tools-used|declined-call|progress|tag|agent-.*|pr-link|file-history-.*|api-request-.*)$/;
/** What the client writes in the user's name about a command that it ran itself. */
const LOCAL_COMMAND = /^\s*<(local-command-|command-name>|bash-(input|stdout|stderr)>)/;
const HOOK_WAKE = /^<task-notification>\s*<summary>Stop hook feedback/;
const PROMPT_STOPPED = 'Operation stopped by hook: ';
const HOOK_OVERRIDDEN = 'A hook blocked the turn from ending';
const RESUMED = 'Continue from where you left off.';
const UNDATED = ['closed', 'continued-in'];
const ORIGINS = new Map<string, Origin>([
  ['human', 'person'],
  ['scheduled', 'schedule'],
  ['task_notification', 'task'],
  ['task-notification', 'task'],
]);

/** The other permission modes allow or refuse by themselves. */
const ASKING_MODES = new Map<unknown, AsksBefore>([
  ['default', 'commands'],
  ['acceptEdits', 'commands'],
  ['plan', 'carrying-out-plan'],
]);

export function isStep(line: string): boolean {
  return /"type":"tool_(use|result)"/.test(line) && !/"(AskUserQuestion|ExitPlanMode|toolEndsTurn)"/.test(line);
}

export function createParser(): Parser {
  const corrections = [withoutResumeFiller(), withBudgetStop(), withLastingStop(), withTaskList()];
  return (value) => {
    const record = parseRecord(value);
    return record && { ...record, events: corrections.reduce((all, fix) => fix(asObject(value), all), record.events) };
  };
}

/** Drops the prompt and reply that the client makes up on a resume. They end no turn: the work stays cut off. */
function withoutResumeFiller(): Correction {
  let isResuming = false;
  return ({ type, isMeta, message }, events) => {
    const isOwnPrompt = (): boolean => isMeta === true && textOf(asObject(message).content) === RESUMED;
    if (type === 'user') isResuming = isOwnPrompt() || has(events, 'call-lost');
    if (!isResuming) return events;
    if (has(events, 'reply', 'failure')) isResuming = false;
    return events.filter((event) => event.type !== 'turn-ended');
  };
}

/**
 * Adds a stop where the budget ended a turn. No record says so, but each request names the budget, and the closing
 * record the cost.
 */
function withBudgetStop(): Correction {
  let budget = Infinity;
  return ({ attachment, totalCostUSD }, events) => {
    const { type, total } = asObject(attachment);
    const isTurnOver = events.some((event) => event.type === 'reply' && event.turn === 'ended');
    if (type === 'budget_usd') budget = asNumber(total) ?? Infinity;
    else if (isTurnOver || has(events, 'prompt', 'failure', 'turn-ended')) budget = Infinity;
    const isSpent = has(events, 'closed') && (asNumber(totalCostUSD) ?? 0) >= budget;
    return isSpent ? [{ type: 'stopped', by: 'budget' }, ...events] : events;
  };
}

/** Calls that ran beside the one that a hook stopped still get their results, which take up no turn again. */
function withLastingStop(): Correction {
  let stop: UndatedEvent | undefined;
  return (_, events) => {
    if (has(events, 'prompt', 'attempt', 'reply')) stop = undefined;
    stop = events.find(({ type }) => type === 'stopped') ?? stop;
    return stop && has(events, 'result') ? [...events, stop] : events;
  };
}

function withTaskList(): Correction {
  const list = new TaskList();
  return (record, events) => (has(events, 'call', 'result') ? [...events, ...list.read(record)] : events);
}

function has(events: UndatedEvent[], ...types: UndatedEvent['type'][]): boolean {
  return events.some(({ type }) => types.includes(type));
}

function parseRecord(value: unknown): ParsedRecord | null {
  const record = asObject(value);
  const at = asTime(record.timestamp);
  const events = eventsOf(record, at ?? 0);
  if (events === null) return null;
  const entrypoint = asText(record.entrypoint);
  if (entrypoint) events.unshift({ type: 'driven', isHeadless: entrypoint.startsWith('sdk') });
  return {
    at,
    sessionId: asText(record.sessionId),
    cwd: asText(record.cwd),
    title: asText(record.customTitle ?? record.aiTitle),
    branch: asText(record.gitBranch),
    asksBefore: asksBeforeIn(record),
    bySubagent: record.isSidechain === true,
    // Without a time of its own a record proves nothing, but the records that close a file have none.
    events: at === null ? events.filter(({ type }) => UNDATED.includes(type)) : events,
  };
}

/** The client does not say which mode follows a plan, until it next notes its mode. */
function asksBeforeIn({ permissionMode: mode, attachment }: Json): AsksBefore | undefined {
  if (mode !== undefined) return ASKING_MODES.get(mode) ?? 'nothing';
  return attachment !== undefined && asObject(attachment).type === 'plan_mode_exit' ? 'nothing' : undefined;
}

function eventsOf(record: Json, at: number): UndatedEvent[] | null {
  switch (record.type) {
    case 'assistant':
      return assistantEvents(record, at);
    case 'user':
      return userEvents(record);
    case 'system':
      return systemEvents(record, at);
    case 'api-request':
      return [{ type: 'attempt' }];
    case 'call-started':
      return [{ type: 'call-started', id: asText(record.toolUseId) ?? '' }];
    case 'cost-state':
      return [{ type: 'closed' }];
    case 'continued-in':
      return [{ type: 'continued-in', sessionId: asText(record.continuedInSessionId) ?? '' }];
    case 'queue-operation':
      return endedTaskEvents(asText(record.content) ?? '');
    case 'attachment':
      return attachmentEvents(asObject(record.attachment));
    default:
      return BOOKKEEPING.test(asText(record.type) ?? '') ? [] : null;
  }
}

function assistantEvents(record: Json, at: number): UndatedEvent[] {
  const message = asObject(record.message);
  const text = textOf(message.content);
  if (record.isApiErrorMessage === true) return [{ type: 'failure', failure: failureOf(record, text, at), text }];
  // The client's own filler, such as "No response requested."
  if (message.model === '<synthetic>') return [{ type: 'turn-ended' }];

  const blocks = blocksOf(message.content);
  const calls = blocks.filter(({ type }) => type === 'tool_use');
  const stop = asText(message.stop_reason);
  if (stop === 'refusal') return [{ type: 'failure', failure: { cause: 'refused', limit: null }, text }];
  const goesOn = calls.length > 0 || stop === 'tool_use' || stop === 'pause_turn' || stop === 'max_tokens';
  const isOnlyThinking = blocks.length > 0 && text === '';
  // Older clients end a turn with no stop reason, just as they write text in mid-turn.
  const turn = goesOn || (isOnlyThinking && !stop) ? 'open' : stop ? 'ended' : 'maybe-ended';
  return [
    { type: 'reply', id: asText(message.id ?? record.uuid) ?? String(at), turn, text },
    ...calls.flatMap((call) => callEvents(call, at)),
  ];
}

function userEvents(record: Json): UndatedEvent[] {
  const { content } = asObject(record.message);
  const results = blocksOf(content).filter(({ type }) => type === 'tool_result');
  if (results.length > 0) {
    const events = results.flatMap((block) => resultEvents(block, asObject(record.toolUseResult)));
    return record.toolEndsTurn === true ? [...events, { type: 'turn-ended', isComplete: true }] : events;
  }

  const text = textOf(content);
  if (text.startsWith('[Request interrupted by user')) return [{ type: 'interrupted' }];
  if (record.promptStopEndsTurn === true) return [stopByHook(text.replace(PROMPT_STOPPED, ''))];
  const origin = originOf(record, text);
  if (origin === null) return [];
  const byHook = HOOK_WAKE.test(text);
  // The client files it as a task's report, but it gives new work, also to a run that had finished.
  if (byHook && text.includes(REPLY_MARK)) return [{ type: 'prompt', origin: 'program', text, byHook }];
  return [...(origin === 'task' ? endedTaskEvents(text) : []), { type: 'prompt', origin, text, byHook }];
}

/**
 * Null for a user record that starts no turn. The client states an origin on each one that does, which for `/goal`,
 * `/plan` or `!` is the command's output.
 */
function originOf(record: Json, text: string): Origin | null {
  const stated = asText(record.turnOrigin);
  if (stated) return ORIGINS.get(stated) ?? 'program';
  if (LOCAL_COMMAND.test(text)) return null;
  // A skill that runs in a subagent may leave nothing but that subagent's first record.
  if (record.isSidechain === true && record.parentUuid === null) return 'program';
  if (record.isMeta === true && text.startsWith('Stop hook feedback:')) return 'program';
  if (record.isMeta === true || record.isCompactSummary === true) return null;
  if (text.startsWith('<task-notification>')) return 'task';
  if (asText(record.entrypoint)?.startsWith('sdk')) return 'program';
  return ORIGINS.get(asText(asObject(record.origin).kind) ?? 'human') ?? 'program';
}

function attachmentEvents({ type, met, sentinel, prompt, message, hookEvent }: Json): UndatedEvent[] {
  if (type === 'hook_stopped_continuation') {
    const reason = asText(message) ?? '';
    // Someone's Stop hook only agrees to an end that the model has chosen.
    return [hookEvent === 'Stop' && !reason.startsWith(STOP_MARK) ? { type: 'turn-ended' } : stopByHook(reason)];
  }
  if (type === 'max_turns_reached') return [{ type: 'stopped', by: 'max_turns' }];
  // A sentinel marks a goal that was set or cleared.
  if (type === 'goal_status') return met === true && sentinel !== true ? [{ type: 'goal-met' }] : [];
  return endedTaskEvents(asText(prompt) ?? '');
}

function systemEvents(record: Json, at: number): UndatedEvent[] {
  switch (record.subtype) {
    case 'turn_duration':
      return [{ type: 'turn-ended' }];
    case 'api_error':
      return [{ type: 'retry' }];
    case 'compact_boundary':
      return [{ type: 'compacted' }];
    case 'informational':
      return asText(record.content)?.startsWith(HOOK_OVERRIDDEN) ? [{ type: 'stopped', by: 'override' }] : [];
    case 'scheduled_task_fire':
      return [wakeFiredEvent(record, at)];
    default:
      return [];
  }
}
