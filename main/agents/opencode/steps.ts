import { SECOND } from '../../base/time.ts';
import type { ParsedRecord, UndatedEvent } from '../agent.ts';
import { asObject, asText, type Json } from '../json.ts';
import { errorEvent } from './failures.ts';
import { callEvent, mayAskFor, resultEvents, wasRefused } from './tools.ts';

/** A tool may ask for permission a moment before its call is recorded. */
const RECORDED_WITHIN = SECOND;
const STEPS_KEPT = 16;

/** `at` is null for a record that only repeats an old time. */
export type RecordFields = Partial<ParsedRecord>;

interface OpenCall {
  tool: string;
  since: number;
  /** Its input is whole, and it has been told as a call. */
  isMade: boolean;
  /** It has reported on its work, and so has the permission that it needs. */
  isUnderWay: boolean;
  /** The command, or else the permission, that its open dialog asks for. */
  request: string | null;
  command: string | null;
}

/** One request to the model with the calls that it leads to, which is one message of the assistant. */
class Step {
  /** Text that is held until it is known whether it ends the turn. */
  readonly text: string[] = [];
  readonly calls = new Map<string, OpenCall>();
  readonly endedCalls = new Set<string>();
  wasRefused = false;

  constructor(
    readonly id: string,
    /** When it began, or the model last said something. */
    public heardAt: number,
  ) {}

  get hasCalls(): boolean {
    return this.calls.size + this.endedCalls.size > 0;
  }

  takeText(): string {
    return this.text.splice(0).join('\n');
  }

  reply(turn: 'open' | 'ended', text: string): UndatedEvent {
    return { type: 'reply', id: this.id, turn, text };
  }
}

/** Messages and their parts are recorded anew at every change, also long after. This tells each thing once. */
export class Steps {
  private step: Step | null = null;
  /** The ids of the latest steps that are over. */
  private ended: string[] = [];
  /** The user's latest message, until its text has come. */
  private prompt: { id: string; isTold: boolean } | null = null;
  /** Prompts that have started no turn yet. */
  private queued: UndatedEvent[] = [];
  private isTurnOpen = false;
  private hasFailed = false;

  constructor(private readonly isHeadless: boolean) {}

  get dialog(): ParsedRecord['dialog'] {
    const text = [...(this.step?.calls.values() ?? [])].find(({ request }) => request)?.request;
    return text ? { cause: 'permission', text, isCertain: true } : undefined;
  }

  message(info: Json, at: number): RecordFields {
    const id = asText(info.id) ?? '';
    if (info.role === 'user') {
      // Its summary is brought up to date after every step, under the old time.
      if (info.summary || id === this.prompt?.id) return { at: null };
      this.prompt = { id, isTold: false };
      return {};
    }
    const isCurrent = id === this.step?.id;
    // Some errors, such as that of a compaction, are added once the step is over.
    if (info.error && id === this.ended.at(-1) && !this.step && !this.hasFailed)
      return { events: this.endOf(new Step(id, at), info, at) };
    if (this.ended.includes(id)) return { at: null };
    if (asObject(info.time).completed) {
      const events = [...(isCurrent ? [] : this.queued.splice(0)), ...this.endOf(this.stepOf(id, at), info, at)];
      this.step = null;
      this.ended = [...this.ended, id].slice(-STEPS_KEPT);
      return { events };
    }
    return isCurrent ? { at: null } : { events: this.begin(id, at) };
  }

  part(part: Json, at: number): RecordFields {
    const messageId = asText(part.messageID) ?? '';
    if (messageId === this.prompt?.id) return { events: this.promptIn(part) };
    // Before any message is seen, reading has begun in the middle of a step.
    const isFirst = !this.step && this.ended.length === 0 && !this.prompt;
    if (messageId !== this.step?.id && !isFirst) return {};
    const step = this.stepOf(messageId, at);
    if (part.type === 'tool') return this.toolPart(step, part, at);
    if (part.type !== 'text' || !asObject(part.time).end) return {};
    step.heardAt = at;
    step.text.push(asText(part.text) ?? '');
    return { events: [step.reply('open', step.hasCalls ? step.takeText() : '')] };
  }

  /** Whether a request that failed then is still the one that it waits for. The log is written later than the database. */
  isUnansweredAt(time: number): boolean {
    return this.step !== null && this.step.heardAt <= time;
  }

  /** Marks the call that a dialog is about, and gives its id. Null if it is none of this session's. */
  request(permission: string, at: number): string | null {
    for (const [id, call] of this.step?.calls ?? []) {
      if (call.isUnderWay || call.request || call.since > at + RECORDED_WITHIN || !mayAskFor(call.tool, permission))
        continue;
      call.request = call.command ?? permission;
      return id;
    }
    return null;
  }

  private stepOf(id: string, at: number): Step {
    if (this.step?.id !== id) this.step = new Step(id, at);
    return this.step;
  }

  private begin(id: string, at: number): UndatedEvent[] {
    // A client that was killed leaves its calls running for good.
    const lost = [...(this.step?.calls.keys() ?? [])].map((call) => ({ type: 'call-lost', id: call }) as const);
    const start =
      this.queued.length > 0 || this.isTurnOpen ? this.queued.splice(0) : [{ type: 'turn-started' } as const];
    this.stepOf(id, at);
    this.isTurnOpen = true;
    return [...lost, ...start, { type: 'attempt' }];
  }

  private promptIn({ type, text, synthetic, ignored }: Json): UndatedEvent[] {
    if (type !== 'text' || ignored || !this.prompt || this.prompt.isTold) return [];
    const events: UndatedEvent[] = [
      { type: 'driven', isHeadless: this.isHeadless },
      { type: 'prompt', origin: synthetic ? 'task' : this.isHeadless ? 'program' : 'person', text: asText(text) ?? '' },
    ];
    this.prompt.isTold = !synthetic;
    // What is typed during a step waits for its end. What the client or a plugin adds may start no turn at all.
    if (this.step || synthetic) {
      if (!synthetic || this.queued.length === 0) this.queued = events;
      return [];
    }
    this.queued = [];
    this.isTurnOpen = true;
    return events;
  }

  private toolPart(step: Step, part: Json, at: number): RecordFields {
    const [id, tool, state] = [asText(part.callID) ?? '', asText(part.tool) ?? 'a tool', asObject(part.state)];
    // Old results are recorded again when they are pruned.
    if (step.endedCalls.has(id) || asObject(state.time).compacted) return {};
    const call = step.calls.get(id) ?? {
      tool,
      since: at,
      isMade: false,
      isUnderWay: false,
      request: null,
      command: null,
    };
    step.calls.set(id, call);
    if (state.status === 'pending') return {};

    const events: UndatedEvent[] = [];
    if (!call.isMade) {
      events.push(step.reply('open', step.takeText()), callEvent(id, tool, state));
      call.isMade = true;
      call.command = asText(asObject(state.input).command);
      step.heardAt = at;
    }
    if (state.status !== 'running') {
      step.calls.delete(id);
      step.endedCalls.add(id);
      step.wasRefused ||= wasRefused(state);
      return { events: [...events, ...resultEvents(id, tool, state)] };
    }
    if (!state.metadata) return { events };
    if (call.request) events.push({ type: 'call-started', id });
    call.isUnderWay = true;
    call.request = null;
    const text = asText(asObject(state.metadata).output);
    return { events, output: text ? { callId: id, text } : undefined };
  }

  private endOf(step: Step, { error, finish, summary }: Json, at: number): UndatedEvent[] {
    this.isTurnOpen = false;
    this.hasFailed = Boolean(error);
    if (error) return [errorEvent(asObject(error), at)];
    // Escape between two tries leaves neither.
    if (!finish) return [{ type: 'interrupted' }];
    if (finish === 'content-filter') return [errorEvent({ name: 'ContentFilterError' }, at)];
    if (summary === true) return [{ type: 'compacted' }, { type: 'turn-ended' }];
    // `opencode run` refuses every dialog itself, and then exits as if all were well.
    if (step.wasRefused) return [this.isHeadless ? { type: 'stopped', by: 'hook' } : { type: 'interrupted' }];
    const text = step.takeText();
    // Some providers say `stop` after a call, and the client goes on all the same.
    this.isTurnOpen = finish === 'tool-calls' || step.hasCalls;
    if (this.isTurnOpen) return text ? [step.reply('open', text)] : [];
    // A reply that ran out of tokens has no last words, whatever it began with.
    return finish === 'length' ? [step.reply('open', text), step.reply('ended', '')] : [step.reply('ended', text)];
  }
}
