import { stopReason } from '../../../storage/control-files.ts';
import { register, registryFolder } from '../../extension/registration.ts';
import type { Registration } from '../../extension/registration-schema.ts';
import { claimText, quietly } from '../../extension/runtime.ts';
import type { Asked, Message, Status } from './api.ts';
import { Dialog, type PluginContext, type ToolCall } from './dialog.ts';

/** opencode's own pauses between tries are shorter. It waits longer only when the provider names a time. */
const LONG_WAIT_MS = 60_000;
/** A client that is about to end aborts its turns first. */
const ENDS_WITHIN_MS = 1000;
const LIMIT = /limit|usage|quota|exhausted|too many requests/i;

/** A session that this client runs, together with its subagents. */
export class Session {
  /** Its own open calls. A subagent's dialog has none here, and so is answered only in the terminal. */
  private readonly calls = new Map<string, ToolCall>();
  private readonly dialogs = new Map<string, Dialog>();
  private isInTurn = false;
  private turnEndedAt = 0;

  constructor(
    private readonly plugin: PluginContext,
    public own: Registration,
    private lastPrompt: Message,
  ) {
    this.report();
  }

  get id(): string {
    return this.own.sessionId;
  }

  /** An older prompt is sent round again when its summary changes. */
  notePrompt(prompt: Message): void {
    if (prompt.sessionID === this.id && prompt.id >= this.lastPrompt.id) this.lastPrompt = prompt;
  }

  /** `sender` is the session itself, or a subagent. */
  noteStatus(sender: string, status: Status): void {
    const at = Date.now();
    if (status.type === 'retry' && status.next - at > LONG_WAIT_MS && LIMIT.test(status.message))
      this.report({ limit: { at, resetAt: status.next } });
    // A turn that is aborted leaves its dialogs without a reply.
    if (status.type === 'idle') this.closeDialogs(({ sessionID }) => sessionID === sender);
    if (sender !== this.id || (this.isInTurn && status.type !== 'idle')) return;
    if (this.isInTurn) this.turnEndedAt = at;
    this.isInTurn = status.type !== 'idle';
    this.calls.clear();
    this.report({ limit: undefined, statusAt: at });
  }

  /** Null when the call is over. */
  noteCall(id: string, news: ToolCall | null): void {
    if (news) this.calls.set(id, Object.assign(this.calls.get(id) ?? {}, news));
    else this.calls.delete(id);
    for (const dialog of this.dialogs.values()) dialog.offer();
  }

  openDialog(asked: Asked): void {
    // `opencode run` answers its dialogs by itself.
    if (this.own.isHeadless) return;
    const call = asked.sessionID === this.id ? this.calls.get(asked.tool?.callID ?? '') : undefined;
    const dialog = new Dialog(this.plugin, this.own, asked, call);
    this.dialogs.set(asked.id, dialog);
    this.report();
    dialog.offer();
  }

  closeDialogs(isOver: (asked: Asked) => boolean): void {
    const over = [...this.dialogs.values()].filter(({ asked }) => isOver(asked));
    for (const dialog of over) {
      this.dialogs.delete(dialog.asked.id);
      dialog.release();
    }
    if (over.length > 0) this.report();
  }

  /** A client that loses its terminal ends its turn as Escape does. Only a newer status shows that it was cut off. */
  noteHangup(): void {
    if (this.isInTurn || Date.now() - this.turnEndedAt < ENDS_WITHIN_MS)
      this.report({ status: 'busy', statusAt: Date.now() + 1 });
  }

  /** Does what the watchdog has asked for since the last call. */
  async poll(hasMessages: boolean): Promise<void> {
    if (this.isInTurn) await this.enforceStop();
    else if (hasMessages && !this.own.isHeadless) await this.takeNudge();
    for (const dialog of this.dialogs.values()) await dialog.passAnswer();
  }

  /** Ends the turn of a stopped session as Escape does, with its commands and subagents. */
  async enforceStop(): Promise<void> {
    const { home, server } = this.plugin;
    const message = stopReason(home, this.id);
    if (!message) return;
    if (this.own.isHeadless) console.error(message);
    else await server.post({ url: '/tui/show-toast', body: { message, variant: 'warning' } });
    await server.post({ url: `/session/${this.id}/abort` });
  }

  private async takeNudge(): Promise<void> {
    const text = claimText(this.plugin.home, this.id, 'nudge');
    if (!text) return;
    // A prompt that names no agent goes to the default one, and so would take a session out of plan mode.
    const { agent, model, system } = this.lastPrompt;
    const body = { agent, model, variant: model.variant, system, parts: [{ type: 'text', text }] };
    await this.plugin.server.post({ url: `/session/${this.id}/prompt_async`, body });
  }

  private report(news: Partial<Registration> = {}): void {
    const [dialog] = this.dialogs.values();
    const status = dialog ? 'waiting' : this.isInTurn ? 'busy' : 'idle';
    const statusAt = status === this.own.status ? this.own.statusAt : Date.now();
    this.own = { ...this.own, status, statusAt, waitingFor: dialog?.kind, ...news };
    quietly(() => register(registryFolder(this.plugin.home, 'opencode'), this.own));
  }
}
