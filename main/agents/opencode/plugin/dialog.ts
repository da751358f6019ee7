import path from 'node:path';
import type { Request } from '../../../core/session/requests.ts';
import { type HeldRequest, holdRequest } from '../../../storage/request-files.ts';
import { logAllow } from '../../allow-log.ts';
import { inputText, questionsIn, reasonIn } from '../../dialog-text.ts';
import { asText, type Json } from '../../json.ts';
import type { Asked, Server } from './api.ts';

export interface PluginContext {
  home: string;
  server: Server;
  mayAllow(): boolean;
}

export interface ToolCall {
  tool?: string;
  /** As it will run, which another plugin may have changed. */
  args?: Json;
  /** The database has it. That may be a moment before or after it begins. */
  isRecorded?: boolean;
}

/** A dialog that is up in the client. It works there as it does without us. */
export class Dialog {
  readonly kind: Exclude<Request['kind'], 'stopped'>;
  private readonly tool: string | null;
  private held: HeldRequest | undefined;
  private mayAllow = false;

  constructor(
    private readonly plugin: PluginContext,
    private readonly session: { sessionId: string; cwd: string },
    readonly asked: Asked,
    private readonly call: ToolCall | undefined,
  ) {
    this.tool = call?.tool ?? null;
    this.kind = asked.permission ? 'permission' : this.tool === 'plan_exit' ? 'plan' : 'question';
  }

  /** Lets the watchdog answer it, once its call is recorded: a request that is older than its call counts as answered. */
  offer(): void {
    const { plugin, session, asked, call, kind, tool } = this;
    if (this.held || !call?.isRecorded || !call.args) return;
    // Another tool's question may take any reply for a yes, as the one that leaves plan mode does.
    if (!asked.permission && tool !== 'question') return;
    this.mayAllow = plugin.mayAllow();
    const shown = asked.permission ? permissionIn(asked, call, session.cwd) : questionsIn(asked.questions);
    const request = { kind, tool, cwd: session.cwd, ...shown, refusesAllow: !this.mayAllow };
    this.held = holdRequest(plugin.home, session.sessionId, request);
  }

  /** Hands the client the owner's answer, if one has come. */
  async passAnswer(): Promise<void> {
    const { held, asked, plugin } = this;
    if (!held) return;
    const answer = held.claim();
    if (this.mayAllow && !plugin.mayAllow()) {
      this.mayAllow = false;
      held.refuseAllow();
    }
    if (!answer) return;
    const reply = (body: Json): Promise<unknown> =>
      plugin.server.post({ url: `/${this.kind}/${asked.id}/reply`, body });
    // To reject a question would end the turn without a word, so a denial is its answer too.
    if (asked.questions) await reply({ answers: asked.questions.map(() => [answer.text]) });
    else if (answer.choice !== 'allow') await reply({ reply: 'reject', message: answer.text });
    else {
      logAllow(plugin.home, this.session.sessionId, held.id, this.tool, !this.mayAllow);
      if (this.mayAllow) await reply({ reply: 'once' });
    }
  }

  release(): void {
    this.held?.release();
  }
}

/** The whole call, since the request leaves out such things as a command's folder. Then any other permission that it needs. */
function permissionIn(
  { permission, patterns = [] }: Asked,
  { tool, args = {} }: ToolCall,
  cwd: string,
): Pick<Request, 'text' | 'cwd' | 'reason'> {
  const otherPermission = permission === tool ? [] : [`${permission}: ${patterns.join(', ')}`];
  const command = tool === 'bash' ? asText(args.command) : null;
  const text = [inputText(args, command), ...otherPermission].join('\n');
  const workdir = asText(args.workdir);
  return command ? { text, cwd: workdir ? path.resolve(cwd, workdir) : cwd, reason: reasonIn(args) } : { text };
}
