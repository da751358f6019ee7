import { SECOND } from '../../base/time.ts';
import type { UndatedEvent } from '../agent.ts';
import { asNumber, asObject, asText, type Json } from '../json.ts';
import { callOf, type ToolNames } from '../tools.ts';

const SHELL = /^(bash|powershell)$/;
const POLL = /^read_(bash|powershell)$/;
const STOP = /^stop_(bash|powershell)$/;
const TOOLS: ToolNames = {
  read: /^(view|grep|rg|glob)$/,
  edit: /^(edit|create|apply_patch|str_replace_editor)$/,
  delegate: /^task$/,
  shell: SHELL,
  question: /^ask_user$/,
  plan: /^exit_plan_mode$/,
};
/** The client's note below a command's output. It names the shell, which is another at each call. */
const SHELL_NOTE = /^<(?:command [\w ]{0,40})?shellId: ([^\s>]+)([^\n]*)>$/m;
const STILL_RUNS = /is still running|^<command started/;

export function isPoll(tool: unknown): boolean {
  return POLL.test(asText(tool) ?? '');
}

/**
 * The calls of a session or a subagent. A long command's call returns early, and the model then polls it. Polls that
 * find nothing new are told as one call that stays open, so that a hung command stalls.
 */
export class Tools {
  private readonly open = new Map<string, { tool: string; shellId: string | null }>();
  /** What each command that runs on has printed. */
  private readonly shells = new Map<string, string>();
  /** The call that stands for the polls since the last news. */
  private pollId: string | null = null;

  get isPolling(): boolean {
    return this.pollId !== null;
  }

  /** `data` is that of a `tool.execution_start`. */
  start(data: Json): UndatedEvent[] {
    const [id, tool] = [asText(data.toolCallId) ?? '', asText(data.toolName) ?? 'a tool'];
    const args = asObject(data.arguments);
    this.open.set(id, { tool, shellId: asText(args.shellId) });
    if (isPoll(tool) && this.isPolling) return [];
    if (isPoll(tool)) this.pollId = id;
    const command = SHELL.test(tool) ? asText(args.command) : null;
    const wait = command || isPoll(tool) ? asNumber(args.initial_wait ?? args.delay) : null;
    const call = callOf(TOOLS, id, tool, args, wait && wait * SECOND);
    return [{ type: 'call', call, input: JSON.stringify(command ? { command } : (data.arguments ?? {})) }];
  }

  /** `data` is that of a `tool.execution_complete`. A call that a person ran, or that was given up, has no events. */
  complete(data: Json): UndatedEvent[] {
    const id = asText(data.toolCallId) ?? '';
    const call = this.open.get(id);
    if (!call) return [];
    this.open.delete(id);
    const content = asText(asObject(data.result).content) ?? asText(asObject(data.error).message) ?? '';
    const note = SHELL.test(call.tool) || isPoll(call.tool) ? SHELL_NOTE.exec(content) : null;
    const text = note ? content.slice(0, note.index).trim() : content;
    const hasFailed = data.success === false || Boolean(asObject(data.shellExecution).exitCode);
    const shellId = note?.[1] ?? call.shellId ?? '';
    const runsOn = note !== null && STILL_RUNS.test(note[0]);
    if (isPoll(call.tool) && runsOn && (text === '' || text === this.shells.get(shellId))) return [];

    const result: UndatedEvent = { type: 'result', id: (isPoll(call.tool) && this.pollId) || id, hasFailed, text };
    if (isPoll(call.tool)) this.pollId = null;
    if (!runsOn) return [...(note || STOP.test(call.tool) ? this.endShell(shellId) : []), result];
    const isNew = !this.shells.has(shellId);
    this.shells.set(shellId, text);
    return isNew ? [{ type: 'task-started', task: { id: shellId, kind: 'command' }, callId: id }, result] : [result];
  }

  endShell(id: string): UndatedEvent[] {
    return this.shells.delete(id) ? [{ type: 'task-ended', id }] : [];
  }

  endShells(): UndatedEvent[] {
    return [...this.shells.keys()].flatMap((id) => this.endShell(id));
  }

  /** The model has gone on, so no open call will have a result. */
  giveUp(): UndatedEvent[] {
    const ids = new Set([...this.open.keys(), ...(this.pollId ? [this.pollId] : [])]);
    this.open.clear();
    this.pollId = null;
    return [...ids].map((id) => ({ type: 'call-lost', id }));
  }
}
