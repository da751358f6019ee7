import { latest } from '../../base/time.ts';
import type { Header, ParsedRecord, Parser, UndatedEvent } from '../agent.ts';
import { asObject, asText, asTime, blocksOf, type Json } from '../json.ts';
import { projectOf } from './layout.ts';
import { endIn } from './notices.ts';
import { callEvent, resultEvents } from './tools.ts';

/** What the client tells the model in the user's name, and expects no answer to. */
const CONTEXT =
  /^\s*(?:<session_context>|<hook_context>|I ran the following shell command:|Here is (?:the|a summary of changes in the) user's editor context)/;
/** How the client itself sends the model on. */
const OWN_PROMPT = /^(?:System: |Please continue\.$)/;
const OVER = new Set<unknown>(['success', 'error', 'cancelled']);
/** The notice of a hook that sends the model back. Its text is recorded next as if it had been typed. */
const SENT_BACK = /^Agent execution blocked: (.*)/s;
const REPLIES_KEPT = 16;

type Reading = Pick<ParsedRecord, 'events' | 'isProvisional' | 'withdrawsLast' | 'isUnknown'>;

export function createParser(_header: Header, transcript: string): Parser {
  const cwd = projectOf(transcript);
  const chat = new Chat();

  return (value) => {
    const entry = asObject(value);
    const record: ParsedRecord = { at: null, cwd, events: [] };
    if (entry.projectHash) return { ...record, at: asTime(entry.startTime), title: asText(entry.summary) };
    if (entry.$set) {
      const { sessionId, summary } = asObject(entry.$set);
      // A client that resumes the session sets its id again, and then makes up a result for each call that was lost.
      return { ...record, title: asText(summary), events: sessionId ? chat.giveUpCalls() : [] };
    }
    // These edit what the model will read. What happened stays as it was.
    if (entry.$patch || entry.$rewindTo) {
      chat.isCopying = false;
      return record;
    }
    // A reply is written again at each change, with its first time. Its calls have the time of the change.
    const at = latest(...[entry, ...blocksOf(entry.toolCalls)].map(({ timestamp }) => asTime(timestamp)));
    return at === null || !asText(entry.type) || !entry.id ? null : { ...record, at, ...chat.read(entry, at) };
  };
}

/** Makes events of messages, each once, however often its message is written. */
class Chat {
  /** After a compression, the messages that were kept are written again as new ones. */
  isCopying = false;
  private reply: { id: string; looksFinal: boolean } | null = null;
  private replyIds: string[] = [];
  private hookText: string | undefined;
  /** Whether each call of that reply is still open. */
  private readonly calls = new Map<string, boolean>();

  read(message: Json, at: number): Reading {
    switch (message.type) {
      case 'user':
        return { events: this.prompted(message) };
      case 'gemini':
        // What the client makes up in the model's name has no model.
        return message.model || message.toolCalls ? this.replied(message) : { events: [] };
      case 'info':
      case 'warning':
      case 'error': {
        const notice = asText(message.content) ?? '';
        this.hookText = SENT_BACK.exec(notice)?.[1]?.trim() ?? this.hookText;
        const end = endIn(notice, at);
        return { events: end ? [end, ...this.giveUpCalls()] : [] };
      }
      default:
        return { events: [], isUnknown: true };
    }
  }

  giveUpCalls(): UndatedEvent[] {
    if (this.reply) this.reply.looksFinal = false;
    const open = [...this.calls].filter(([, isOpen]) => isOpen).map(([id]) => id);
    for (const id of open) this.calls.set(id, false);
    return open.map((id) => ({ type: 'call-lost', id }));
  }

  private prompted({ content }: Json): UndatedEvent[] {
    const parts = blocksOf(content);
    const responses = parts.filter(({ functionResponse }) => functionResponse);
    if (responses.length > 0) return responses.flatMap((part) => this.answered(part));
    const text = textIn(parts);
    if (text.includes('</state_snapshot>')) {
      this.isCopying = true;
      return [{ type: 'compacted' }];
    }
    if (text === '' || this.isCopying) return [];
    const byHook = text.trim() === this.hookText;
    this.hookText = undefined;
    const origin = byHook || OWN_PROMPT.test(text) ? 'program' : 'person';
    return [...this.giveUpCalls(), { type: 'prompt', origin, text, byHook }];
  }

  /** For a result that its reply has not been written again with. */
  private answered(part: Json): UndatedEvent[] {
    const { id, name, response } = asObject(part.functionResponse);
    return this.closed(asText(id) ?? '', {
      name,
      status: asObject(response).error ? 'error' : 'success',
      result: [part],
    });
  }

  private replied(message: Json): Reading {
    const id = asText(message.id) ?? '';
    const toolCalls = blocksOf(message.toolCalls);
    const known = this.reply?.id === id ? this.reply : null;
    // A cancelled command may take until after the next reply to end.
    const isCancelled = toolCalls.length > 0 && toolCalls.every(({ status }) => status === 'cancelled');
    if (known ? toolCalls.length === 0 : isCancelled || this.replyIds.includes(id)) return { events: [] };

    const events = known ? [] : this.giveUpCalls();
    if (!known) {
      this.calls.clear();
      this.replyIds = [...this.replyIds.slice(1 - REPLIES_KEPT), id];
    }
    const [looksFinal, withdrawsLast] = [toolCalls.length === 0, known?.looksFinal ?? false];
    const text = known ? '' : textIn(blocksOf(message.content));
    if (!known || withdrawsLast) events.push({ type: 'reply', id, turn: looksFinal ? 'ended' : 'open', text });
    this.reply = { id, looksFinal };
    this.isCopying = false;
    // Every reply is first written without its calls.
    return {
      events: [...events, ...toolCalls.flatMap((call) => this.called(call))],
      isProvisional: looksFinal,
      withdrawsLast,
    };
  }

  private called(toolCall: Json): UndatedEvent[] {
    const id = asText(toolCall.id) ?? '';
    const isNew = !this.calls.has(id);
    if (isNew) this.calls.set(id, true);
    return [
      ...(isNew ? [callEvent(id, toolCall)] : []),
      ...(OVER.has(toolCall.status) ? this.closed(id, toolCall) : []),
    ];
  }

  private closed(id: string, toolCall: Json): UndatedEvent[] {
    if (!this.calls.get(id)) return [];
    this.calls.set(id, false);
    return resultEvents(id, toolCall);
  }
}

function textIn(parts: Json[]): string {
  return parts
    .flatMap(({ text }) => asText(text) ?? [])
    .filter((text) => !CONTEXT.test(text))
    .join('\n');
}
