import type { AsksBefore } from '../../core/session/facts.ts';
import type { Header, ParsedRecord, Parser, UndatedEvent } from '../agent.ts';
import { stopByHook } from '../hook/reports.ts';
import { asNumber, asObject, asText, asTime, type Json } from '../json.ts';
import { failureEvent } from './failures.ts';
import { Turns } from './turns.ts';

const NEWEST_VERSION = 1;
/** Known, and of no consequence. */
const BOOKKEEPING =
  /^(session|system|hook|permission|skill|subagent|mcp|external_tool|human_response|tool_search)\.|^assistant\.(reasoning|fusion)|^tool\.user_requested$/;

export function createParser(header: Header, transcript: string): Parser {
  const { version, context } = asObject(asObject(header()).data);
  const isNewer = (asNumber(version) ?? 0) > NEWEST_VERSION;
  const cwd = asText(asObject(context).cwd);
  const firstBranch = asText(asObject(context).branch);
  const session = new Session(transcript);

  return (value) => {
    const entry = asObject(value);
    const [type, at] = [asText(entry.type), asTime(entry.timestamp)];
    if (type === null || !entry.data) return null;
    const record: ParsedRecord = { at, cwd, events: [] };
    if (isNewer) return { ...record, isUnknown: true };
    if (at === null) return null;

    const [data, agentId] = [asObject(entry.data), asText(entry.agentId)];
    const own = session.eventsOf(type, data, at, agentId);
    const events = own ?? session.turnEventsOf(type, data, at, agentId);
    record.branch = session.branch ?? firstBranch;
    record.asksBefore = session.asksBefore;
    if (!events) return { ...record, isUnknown: !BOOKKEEPING.test(type) };
    return { ...record, bySubagent: !own && agentId !== null, subagentId: agentId, events, dialog: session.dialog };
  };
}

/** What goes on in one transcript. Subagents write there too, with an `agentId`. */
class Session {
  /** The one that it was last resumed on. */
  branch: string | null = null;
  /** No record names the flags that it was started with. But a client that has asked once will ask again. */
  asksBefore: AsksBefore | undefined;
  private readonly own = new Turns();
  private readonly subagents = new Map<string, Turns>();
  private readonly background = new Set<string>();
  /** The open requests for permission, by their ids. */
  private readonly dialogs = new Map<unknown, { agentId: string | null; dialog: ParsedRecord['dialog'] }>();
  /** The clients that joined while another had it open. Their leaving does not close it. */
  private guests = 0;

  constructor(private readonly transcript: string) {}

  get dialog(): ParsedRecord['dialog'] {
    return this.dialogs.values().next().value?.dialog;
  }

  /** Null for a record that is not about the session as a whole. */
  eventsOf(type: string, data: Json, at: number, agentId: string | null): UndatedEvent[] | null {
    const callId = asText(data.toolCallId) ?? '';
    switch (type) {
      case 'permission.requested': {
        const { fullCommandText, intention, toolCallId } = asObject(data.permissionRequest);
        const text = asText(fullCommandText ?? intention) ?? '';
        if (!data.resolvedByHook) {
          this.dialogs.set(data.requestId, { agentId, dialog: { cause: 'permission', text, at, isCertain: true } });
          this.asksBefore = 'commands';
        }
        return [{ type: 'call-started', id: asText(toolCallId) ?? '' }];
      }
      case 'permission.completed': {
        this.dialogs.delete(data.requestId);
        const { kind, interrupt, message } = asObject(data.result);
        const endsTurn = kind === 'denied-by-permission-request-hook' && interrupt && agentId === null;
        return endsTurn ? this.own.end(stopByHook(asText(message) ?? '')) : [{ type: 'call-started', id: callId }];
      }
      case 'subagent.started':
        if (agentId === null || data.executionMode !== 'background') return [];
        this.background.add(agentId);
        return [{ type: 'task-started', task: { id: agentId, kind: 'agent' }, callId }];
      case 'subagent.completed':
      case 'subagent.failed':
        this.subagents.delete(agentId ?? '');
        if (agentId !== null) this.closeDialogs(agentId);
        return this.endSubagent(agentId ?? '', type === 'subagent.failed');
      case 'system.notification': {
        const { shellId, agentId: ended, status } = asObject(data.kind);
        const shells = this.own.tools.endShell(asText(shellId) ?? '');
        return [...shells, ...this.endSubagent(asText(ended) ?? '', status === 'failed')];
      }
      case 'session.compaction_complete':
        return data.success && agentId === null ? [{ type: 'compacted' }] : [];
      case 'session.permissions_changed':
        this.asksBefore = 'nothing';
        return null;
      case 'session.resume':
        this.branch = asText(asObject(data.context).branch);
        this.guests = data.alreadyInUse ? this.guests + 1 : 0;
        return this.guests > 0 ? [] : this.endEarlierClient();
      case 'session.shutdown':
        return this.guests-- > 0 ? [] : [{ type: 'closed' }];
      default:
        return null;
    }
  }

  turnEventsOf(type: string, data: Json, at: number, agentId: string | null): UndatedEvent[] | null {
    const turns = agentId === null ? this.own : (this.subagents.get(agentId) ?? new Turns());
    if (agentId !== null) this.subagents.set(agentId, turns);
    if (type === 'abort' || type === 'session.error') this.closeDialogs(agentId);
    return type === 'session.error' ? turns.end(failureEvent(data, at, this.transcript)) : turns.eventsOf(type, data);
  }

  /** Those of a subagent whose turn is over, or all when the session's own is. */
  private closeDialogs(agentId: string | null): void {
    for (const [id, open] of this.dialogs) if (agentId === null || open.agentId === agentId) this.dialogs.delete(id);
  }

  private endSubagent(id: string, hasDied: boolean): UndatedEvent[] {
    return this.background.delete(id) ? [{ type: 'task-ended', id, hasDied }] : [];
  }

  /** Dialogs, permissions and background work die with their client. */
  private endEarlierClient(): UndatedEvent[] {
    this.dialogs.clear();
    this.asksBefore = 'nothing';
    return [...this.own.tools.endShells(), ...[...this.background].flatMap((id) => this.endSubagent(id, false))];
  }
}
