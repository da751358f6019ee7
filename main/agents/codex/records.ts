import { SECOND } from '../../base/time.ts';
import type { Call } from '../../core/session/events.ts';
import type { AsksBefore } from '../../core/session/facts.ts';
import type { LimitWindow } from '../../core/session/limits.ts';
import type { Header, ParsedRecord, Parser, UndatedEvent } from '../agent.ts';
import { asObject, asText, asTime, blocksOf, type Json } from '../json.ts';
import { type Approvals, approvalsIn, asksBeforeIn } from './approvals.ts';
import { failureOf, resetOfSpentWindows } from './failures.ts';
import { isCopied, isSubagent } from './layout.ts';
import { limitsIn } from './limits.ts';
import { type Running, RunningCommands } from './running.ts';
import { type ToolUse, toolOutputOf, toolUseOf } from './tools.ts';

/** Known, and of no consequence. Messages are read from their events, as the model's own copies also hold boilerplate. */
const BOOKKEEPING =
  /^(session_meta|world_state|token_usage_record|retained_context|inter_agent_\w+|(response_item|event_msg)\/(message|additional_tools|\w*compact\w*|ghost_snapshot|thread_\w+|agent_reasoning\w*|\w+_(end|review_mode|output)|item_started)|response_item\/agent_message)$/;

/** Nothing in a patch says that it needs approval. But it is applied in a moment, unless a dialog holds it up. */
const PATCH_DIALOG = { cause: 'permission', text: '', after: 30 * SECOND } as const;

export function isStep(line: string): boolean {
  return (
    /"type":"(\w+_call(_output)?|reasoning|token_count)"/.test(line) &&
    !/request_(user_input|permissions)|require_escalated|apply_patch/.test(line)
  );
}

export function createParser(header: Header): Parser {
  const rollout = new Rollout(asObject(asObject(header()).payload));
  return (value) => rollout.parse(asObject(value));
}

/** Reads one session's records in order. Much of what a record means depends on those before it in its turn. */
class Rollout {
  /** Its turn is one of `codex exec`. */
  private isExec: boolean;
  /** It runs behind an MCP call. */
  private readonly isServed: boolean;
  private toldHeadless: boolean | null = null;
  private approvals: Approvals = 'outside-sandbox';
  private asksBefore: AsksBefore | undefined;
  private windowResetAt: number | null = null;
  /** Those that the record being read names. */
  private limits: LimitWindow[] | undefined;
  private turn = new Turn();
  private readonly running = new RunningCommands();

  constructor(private readonly meta: Json) {
    this.isExec = meta.source === 'exec';
    this.isServed = meta.source === 'mcp';
  }

  private get isHeadless(): boolean {
    return this.isExec || this.isServed;
  }

  parse(record: Json): ParsedRecord | null {
    const at = asTime(record.timestamp);
    if (at === null) return null;
    this.limits = undefined;
    const events = isCopied(record, this.meta) ? [] : this.read(record, at);
    return {
      at,
      cwd: asText(this.meta.cwd),
      events: events?.length ? this.withDriver(events) : [],
      isUnknown: !events,
      dialog: this.turn.dialogs[0],
      branch: asText(asObject(this.meta.git).branch),
      asksBefore: this.asksBefore,
      limits: this.limits,
    };
  }

  /** Reading may begin in mid-turn, so this cannot wait for a turn's start. */
  private withDriver(events: UndatedEvent[]): UndatedEvent[] {
    if (this.toldHeadless === this.isHeadless) return events;
    this.toldHeadless = this.isHeadless;
    return [{ type: 'driven', isHeadless: this.isHeadless, isServed: this.isServed }, ...events];
  }

  /** Null for a record of no known kind. */
  private read(record: Json, at: number): UndatedEvent[] | null {
    const payload = asObject(record.payload);
    const isWrapper = record.type === 'event_msg' || record.type === 'response_item';
    const kind = isWrapper ? `${record.type}/${asText(payload.type)}` : (asText(record.type) ?? '');
    switch (kind) {
      case 'turn_context':
        this.approvals = approvalsIn(payload);
        this.asksBefore = asksBeforeIn(payload);
        return [];
      case 'compacted':
        return [{ type: 'compacted' }];
      case 'event_msg/token_count':
        this.windowResetAt = resetOfSpentWindows(asObject(payload.rate_limits));
        this.limits = limitsIn(asObject(payload.rate_limits));
        return [];
      case 'event_msg/task_started':
        return this.started(payload);
      case 'event_msg/task_complete': {
        const events = this.completed(payload, at);
        // `codex exec` ends with its turn, and writes nothing more.
        return this.isExec ? [...events, { type: 'closed' }] : events;
      }
      case 'event_msg/turn_aborted':
        this.turn = new Turn();
        // `codex exec` has no Escape key. It writes this when a signal cuts its work off.
        return [{ type: this.isExec ? 'closed' : 'interrupted' }];
      case 'event_msg/item_completed':
        return this.itemEvents(asObject(payload.item), at);
      case 'event_msg/user_message':
        return this.prompt(asText(payload.message) ?? '');
      case 'event_msg/agent_message':
        return this.reply(at, asText(payload.message) ?? '', payload.phase);
      case 'response_item/reasoning':
      case 'response_item/web_search_call':
      case 'response_item/tool_search_call':
      case 'response_item/image_generation_call':
        return this.reply(at, '', 'commentary');
      case 'response_item/custom_tool_call':
      case 'response_item/function_call':
      case 'response_item/local_shell_call':
        return this.called(toolUseOf(payload), at);
      case 'response_item/custom_tool_call_output':
      case 'response_item/function_call_output':
        return this.answered(payload, at);
      default:
        return BOOKKEEPING.test(kind) ? [] : null;
    }
  }

  private started({ turn_attribution: attribution }: Json): UndatedEvent[] {
    const trigger = asObject(attribution).turn_trigger;
    // A session that `codex exec` began can be resumed in a terminal, and the other way round.
    if (trigger === 'exec' || trigger === 'user') this.isExec = trigger === 'exec';
    this.turn = new Turn(true);
    this.turn.isSlashCommand = !trigger && !isSubagent(this.meta);
    if (this.turn.isSlashCommand) return [];
    // A goal's turns and a subagent's have no prompt.
    if (trigger === 'user' || trigger === 'exec' || trigger === 'queue') return [{ type: 'turn-started' }];
    return [{ type: 'prompt', origin: trigger === 'goal' ? 'program' : 'task', text: '' }];
  }

  private completed({ error, last_agent_message: lastMessage }: Json, at: number): UndatedEvent[] {
    const { isSlashCommand, hasAnswered, hasPlan, isGoalMet } = this.turn;
    this.turn = new Turn();
    if (error) {
      const details = typeof error === 'string' ? { message: error } : asObject(error);
      const text = asText(details.message) ?? '';
      if (details.codex_error_info === 'session_budget_exceeded') return [{ type: 'stopped', by: 'budget' }];
      return [{ type: 'failure', failure: failureOf(details, at, this.windowResetAt), text }];
    }
    if (isSlashCommand) return [];
    const events: UndatedEvent[] = [{ type: 'turn-ended' }];
    if (!hasAnswered) events.push({ type: 'reply', id: `${at}`, turn: 'ended', text: asText(lastMessage) ?? '' });
    if (isGoalMet) events.push({ type: 'goal-met' });
    if (hasPlan && !this.isHeadless) this.turn.dialogs = [{ cause: 'plan', text: '' }];
    return events;
  }

  private itemEvents(item: Json, at: number): UndatedEvent[] {
    const text = blocksOf(item.content)
      .flatMap((block) => asText(block.text) ?? [])
      .join('\n');
    switch (item.type) {
      case 'UserMessage':
        return this.prompt(text);
      case 'HookPrompt':
        this.turn.hasAnswered = false;
        return [{ type: 'prompt', origin: 'program', text }];
      case 'AgentMessage':
        return this.reply(at, text, item.phase);
      case 'Plan':
        this.turn.hasPlan = true;
        return this.reply(at, asText(item.text) ?? '', 'final_answer');
      case 'CommandExecution':
        this.turn.hasCommandEnded = true;
        this.turn.hasCommandFailed ||= Boolean(item.exit_code);
        return [];
      case 'SubAgentActivity': {
        const id = asText(item.agent_thread_id) ?? '';
        const isAtWork = item.kind === 'started' || item.kind === 'interacted';
        return [
          isAtWork
            ? { type: 'task-started', callId: '', task: { id, kind: 'agent', endsUntold: true } }
            : { type: 'task-ended', id },
        ];
      }
      default:
        return [];
    }
  }

  private prompt(text: string): UndatedEvent[] {
    this.turn = new Turn(this.turn.hasStart);
    return [{ type: 'prompt', origin: this.isHeadless ? 'program' : 'person', text }];
  }

  private reply(at: number, text: string, phase: unknown): UndatedEvent[] {
    const { turn } = this;
    const isFinal = phase === 'final_answer';
    if (turn.isSlashCommand && text === '') return [];
    // "Still waiting", between two looks at a silent command, is no progress.
    if (turn.poll && !isFinal) return [];
    const before = this.endPoll();
    turn.replyId ??= `${at}`;
    turn.hasAnswered = isFinal;
    turn.isSlashCommand = false;
    // The oldest clients record neither a turn's start nor its end.
    const mayEnd = !phase && !turn.hasStart && this.meta.history_mode === undefined;
    return [
      ...before,
      { type: 'reply', id: turn.replyId, turn: isFinal ? 'ended' : mayEnd ? 'maybe-ended' : 'open', text },
    ];
  }

  private called(use: ToolUse, at: number): UndatedEvent[] {
    const { turn } = this;
    const { isPoll, openItems } = use;
    if (isPoll && turn.poll) {
      turn.poll.lastId = use.call.id;
      return [];
    }
    turn.isSlashCommand = false;
    const polled = isPoll ? this.running.find(use.handle) : undefined;
    const call = polled ? { ...polled.call, id: use.call.id } : use.call;
    // A poll's result is its command's, and two commands may print the same.
    const { input } = polled ?? use;
    const events: UndatedEvent[] = [
      ...this.endPoll(),
      ...this.reply(at, '', 'commentary'),
      { type: 'call', call, input },
    ];
    if (openItems !== null) events.push({ type: 'task-list', open: openItems });
    turn.poll = isPoll ? { id: call.id, lastId: call.id } : null;
    turn.calls.set(call.id, { call, input, polled });
    turn.hasCommandEnded = false;
    turn.hasCommandFailed = false;
    turn.isGoalMet ||= use.completesGoal;
    const dialog = this.dialogOf(use);
    if (dialog) turn.dialogs.push({ ...dialog, callId: call.id });
    return events;
  }

  private dialogOf({ call, question, reason, isPatch, leavesSandbox }: ToolUse): ParsedRecord['dialog'] {
    if (this.isHeadless) return undefined;
    if (call.asks) return { cause: 'question', ...question };
    if (this.approvals === 'none') return undefined;
    if (isPatch) return PATCH_DIALOG;
    const isAsked = leavesSandbox || (this.approvals === 'all' && call.command);
    return isAsked ? { cause: 'permission', text: call.command ?? '', reason } : undefined;
  }

  /** Polls that bring nothing stay one unanswered call, so that a hung command reads as one. */
  private answered(payload: Json, at: number): UndatedEvent[] {
    const { turn } = this;
    const output = toolOutputOf(payload);
    const poll = turn.poll?.lastId === payload.call_id ? turn.poll : null;
    const id = poll?.id ?? asText(payload.call_id) ?? '';
    const made = turn.calls.get(id);
    // Older clients do not record a command's end.
    const isRunning =
      output.isRunning ?? (!!made?.call.command && !turn.hasCommandEnded && this.meta.history_mode !== undefined);
    if (poll && isRunning && output.text.trim() === '') return [];
    if (poll) turn.poll = null;
    turn.calls.delete(id);
    turn.dialogs = turn.dialogs.filter(({ callId }) => callId !== id);
    turn.replyId = null;

    const { text, rest } = output;
    const result = { type: 'result', id, hasFailed: output.hasFailed || turn.hasCommandFailed, text, rest } as const;
    const running = made?.polled ?? (isRunning && made ? this.running.add(made, output.handle, at) : undefined);
    if (!running) return [result];
    this.running.append(running, text);
    // The result of a call that is no longer awaited is progress, but no step.
    if (isRunning) return at < running.isWholeUntil ? [{ type: 'call-lost', id }, result] : [result];
    this.running.remove(running);
    return [{ ...result, text: running.output }];
  }

  private endPoll(): UndatedEvent[] {
    const { poll, calls } = this.turn;
    if (!poll) return [];
    this.turn.poll = null;
    calls.delete(poll.id);
    return [{ type: 'result', id: poll.id, hasFailed: false, text: '' }];
  }
}

class Turn {
  /** Such as `/compact`, which is written like a turn, but with no trigger, prompt, message or call. */
  isSlashCommand = false;
  /** One reply lasts until the next result. */
  replyId: string | null = null;
  hasAnswered = false;
  hasPlan = false;
  isGoalMet = false;
  /** Its unanswered calls by their ids, each with the command that it polls. */
  readonly calls = new Map<string, { call: Call; input: string; polled: Running | undefined }>();
  /** Those that stand, the oldest first. Each but a plan's lasts until its call is answered. */
  dialogs: (ParsedRecord['dialog'] & { callId?: string })[] = [];
  /** These two are since the last call. A script's own output says "Script completed" whatever its command did. */
  hasCommandEnded = false;
  hasCommandFailed = false;
  /** The first and the last of a row of polls. */
  poll: { id: string; lastId: string } | null = null;

  /** `hasStart` says that a record has marked its start. */
  constructor(readonly hasStart = false) {}
}
