import type { UndatedEvent } from '../agent.ts';
import { asObject, asObjects, asText, type Json } from '../json.ts';
import { isPoll, Tools } from './tools.ts';

/**
 * The turns of a session or a subagent. What the client calls a turn is one request, so the real turn is over only
 * when a request closes whose reply called no tool.
 */
export class Turns {
  readonly tools = new Tools();
  private isAtRest = false;
  /** What the turn would end with, if the request closed now. */
  private ending: { id: string; text: string } | null = null;
  /** Whether the present request's reply has called a tool. */
  private hasCalled = false;
  /** What a Stop hook has sent the model back with. It is recorded next as if it had been typed. */
  private hookText: unknown;

  /** Null for a record that is not about a turn. */
  eventsOf(type: string, data: Json): UndatedEvent[] | null {
    switch (type) {
      case 'user.message':
        return this.prompted(data);
      case 'assistant.turn_start':
        return this.requested();
      case 'assistant.message':
        return this.replied(data);
      case 'tool.execution_start':
        return this.isAtRest ? [] : this.tools.start(data);
      case 'tool.execution_complete':
        // A client that resumes the session makes up a result for the call that was lost.
        return asObject(data.error).code === 'interrupted' ? this.tools.giveUp() : this.tools.complete(data);
      case 'session.task_complete':
        // In autopilot, the model ends its work with a tool.
        if (data.success !== false) this.ending = { id: 'task_complete', text: asText(data.summary) ?? '' };
        return [];
      case 'assistant.turn_end':
        this.hasCalled = false;
        return this.ending ? this.end({ type: 'reply', turn: 'ended', ...this.ending }) : [];
      case 'hook.end':
        if (data.hookType === 'agentStop') this.hookText = asObject(data.output).reason;
        return null;
      case 'abort':
        return this.end(
          data.reason === 'autopilot_credit_limit' ? { type: 'stopped', by: 'budget' } : { type: 'interrupted' },
        );
      default:
        return null;
    }
  }

  end(event: UndatedEvent): UndatedEvent[] {
    this.isAtRest = true;
    this.ending = null;
    return [...this.tools.giveUp(), event];
  }

  private prompted({ content, source, isAutopilotContinuation }: Json): UndatedEvent[] {
    // A skill's text is handed to the model as a message, in mid-turn.
    if (asText(source)?.startsWith('skill-')) return [];
    this.isAtRest = false;
    const byHook = content === this.hookText;
    this.hookText = undefined;
    const origin = isAutopilotContinuation || source || byHook ? 'program' : 'person';
    return [...this.tools.giveUp(), { type: 'prompt', origin, text: asText(content) ?? '', byHook }];
  }

  /** The end of background work starts a turn without a prompt. */
  private requested(): UndatedEvent[] {
    const started: UndatedEvent[] = this.isAtRest ? [{ type: 'turn-started' }] : [];
    this.isAtRest = false;
    // A call that the client makes by itself, to fetch a subagent's report, has no request to close.
    this.hasCalled = false;
    return this.tools.isPolling ? [] : [...started, { type: 'attempt' }];
  }

  private replied({ messageId, content, toolRequests }: Json): UndatedEvent[] {
    const [id, text] = [asText(messageId) ?? '', asText(content) ?? ''];
    const requests = asObjects(toolRequests);
    this.isAtRest = false;
    // One reply may take several records.
    this.hasCalled ||= requests.length > 0;
    this.ending = this.hasCalled ? null : { id, text: [this.ending?.text, text].filter(Boolean).join('\n') };
    const onlyPolls = requests.every(({ name }) => isPoll(name));
    if (onlyPolls && this.tools.isPolling) return [];
    return [...this.tools.giveUp(), { type: 'reply', id, turn: 'open', text: this.ending ? '' : text }];
  }
}
