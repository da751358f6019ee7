import type { ParsedRecord, UndatedEvent } from '../reader.ts';
import { failureOf } from './failures.ts';
import { asObject, asText, asTime, blocksOf, type Json, textOf } from './json.ts';
import { callEvents, endedTaskEvents, resultEvents, wakeFiredEvent } from './tools.ts';

type Origin = Extract<UndatedEvent, { type: 'prompt' }>['origin'];

/** Known, and of no consequence. Knowing them keeps a transcript of nothing else from being judged by its mtime. */
const BOOKKEEPING =
  /^(summary|mode|permission-mode|atis-latch|(ai|custom)-title|last-prompt|tools-used|declined-call|progress|tag|agent-.*|pr-link|file-history-.*|api-request-.*)$/;
/** What the client writes in the user's name without starting a turn. */
const LOCAL_COMMAND = /^\s*<(local-command-|command-name>|bash-(input|stdout|stderr)>)/;
const ORIGINS = new Map<string, Origin>([
  ['human', 'person'],
  ['scheduled', 'schedule'],
  ['task_notification', 'task'],
  ['task-notification', 'task'],
]);

export function parseRecord(value: unknown): ParsedRecord | null {
  const record = asObject(value);
  const at = asTime(record.timestamp);
  const events = eventsOf(record, at ?? 0);
  if (events === null) return null;
  return {
    at,
    sessionId: asText(record.sessionId),
    cwd: asText(record.cwd),
    title: asText(record.customTitle ?? record.aiTitle),
    bySubagent: record.isSidechain === true,
    // Without a time of its own a record proves nothing, but the closing record never has one.
    events: at === null ? events.filter(({ type }) => type === 'closed') : events,
  };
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
    case 'queue-operation':
      return endedTaskEvents(asText(record.content) ?? '');
    case 'attachment':
      return endedTaskEvents(asText(asObject(record.attachment).prompt) ?? '');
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
  const goesOn = calls.length > 0 || stop === 'tool_use' || stop === 'pause_turn' || stop === 'max_tokens';
  const isOnlyThinking = blocks.length > 0 && text === '';
  // Older clients end a turn with no stop reason, just as they write text in mid-turn.
  const turn = goesOn || (isOnlyThinking && !stop) ? 'open' : stop ? 'ended' : 'maybe-ended';
  return [
    { type: 'reply', id: asText(message.id ?? record.uuid) ?? String(at), turn, text },
    ...calls.flatMap(callEvents),
  ];
}

function userEvents(record: Json): UndatedEvent[] {
  const { content } = asObject(record.message);
  const results = blocksOf(content).filter(({ type }) => type === 'tool_result');
  if (results.length > 0) return results.flatMap((block) => resultEvents(block, asObject(record.toolUseResult)));

  const text = textOf(content);
  if (text.startsWith('[Request interrupted by user')) return [{ type: 'interrupted' }];
  const origin = originOf(record, text);
  if (origin === null) return [];
  return [...(origin === 'task' ? endedTaskEvents(text) : []), { type: 'prompt', origin, text }];
}

/** Null for a user record that starts no turn. */
function originOf(record: Json, text: string): Origin | null {
  const stated = asText(record.turnOrigin);
  if (stated) return ORIGINS.get(stated) ?? 'program';
  if (record.isMeta === true || record.isCompactSummary === true || LOCAL_COMMAND.test(text)) return null;
  if (text.startsWith('<task-notification>')) return 'task';
  if (asText(record.entrypoint)?.startsWith('sdk')) return 'program';
  return ORIGINS.get(asText(asObject(record.origin).kind) ?? 'human') ?? 'program';
}

function systemEvents(record: Json, at: number): UndatedEvent[] {
  switch (record.subtype) {
    case 'turn_duration':
      return [{ type: 'turn-ended' }];
    case 'api_error':
      return [{ type: 'retry' }];
    case 'scheduled_task_fire':
      return [wakeFiredEvent(record, at)];
    default:
      return [];
  }
}
