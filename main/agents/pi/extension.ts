// What runs inside pi. It decides nothing, and whatever happens it leaves the session undisturbed.

import fs from 'node:fs';
import path from 'node:path';
import { readBriefing, stopReason } from '../../storage/control-files.ts';
import { isSafeName, type MessageKind } from '../../storage/hook-files.ts';
import { removeQuietly } from '../../system/files.ts';
import {
  fileIn,
  newRegistration,
  register,
  registryFolder,
  removeOldRegistrations,
} from '../extension/registration.ts';
import type { Registration } from '../extension/registration-schema.ts';
import { claimText, HOME_MARK, POLL_MS, quietly } from '../extension/runtime.ts';
import { awaitRelease } from '../held-rounds.ts';
import { launchFolder, NOTE_TYPE, NUDGE_TYPE } from './extension-files.ts';
import { type ClientContext, launchOf } from './launch.ts';

/** A command that keeps printing is reported this often. */
const OUTPUT_EVERY_MS = 3000;
/** A client that is told to end aborts its turn first. */
const ENDS_WITHIN_MS = 1000;

/** The part of pi's interface for extensions that is used here. */
interface Pi {
  on(name: string, handler: (event: PiEvent, context: Context) => unknown): void;
  sendMessage(message: Message, options: { triggerTurn: true; deliverAs: 'steer' }): void;
}
type Message = { customType: string; content: string; display: true };
type PiEvent = {
  text?: string;
  messages?: unknown[];
  reason?: string;
  aborted?: boolean;
  content?: unknown[];
  partialResult?: { content?: unknown[] };
};
interface Context extends ClientContext {
  cwd: string;
  mode: string;
  isIdle(): boolean;
  abort(): void;
  ui: { notify(text: string, type: 'warning'): void };
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
}

export default function attach(pi: Pi, home: string = HOME_MARK): void {
  if (process.env.SESSION_WATCHDOG_JUDGE) return;
  const registry = registryFolder(home, 'pi');
  let own: Registration | null = null;
  let timer: NodeJS.Timeout | undefined;
  let abortedAt = 0;

  const on: Pi['on'] = (name, handler) => pi.on(name, (event, context) => quietly(() => handler(event, context)));
  const claim = (kind: MessageKind): string => (own ? claimText(home, own.sessionId, kind) : '');
  const report = (status: Registration['status']): void => {
    if (!own) return;
    own = { ...own, status, statusAt: Date.now() };
    register(registry, own);
  };
  const takeNudge = (): void => {
    const content = own?.status === 'idle' && claim('nudge');
    if (content)
      pi.sendMessage({ customType: NUDGE_TYPE, content, display: true }, { triggerTurn: true, deliverAs: 'steer' });
  };
  const whyStopped = (): string | null => own && stopReason(home, own.sessionId);
  const enforceStop = (context: Context): void => {
    const reason = own?.status === 'busy' && !context.isIdle() && whyStopped();
    if (!reason) return;
    context.abort();
    context.ui.notify(reason, 'warning');
  };
  const offerLaunch = (context: Context): void => {
    const file = own && fs.existsSync(launchFolder(home)) && fileIn(launchFolder(home), own);
    if (!file || fs.existsSync(file)) return;
    fs.writeFileSync(file, JSON.stringify(launchOf(process.argv.slice(2), process.env, context)), { mode: 0o600 });
  };
  const withdrawLaunch = (): void => {
    if (own) removeQuietly(fileIn(launchFolder(home), own));
  };

  on('session_start', (_, context) => {
    own = registrationOf(context);
    quietly(() => offerLaunch(context));
    report('idle');
    removeOldRegistrations(registry);
    clearInterval(timer);
    timer = setInterval(() => {
      quietly(() => offerLaunch(context));
      quietly(() => enforceStop(context));
      if (!own?.isHeadless) quietly(takeNudge);
    }, POLL_MS).unref();
  });
  on('model_select', (_, context) => {
    withdrawLaunch();
    offerLaunch(context);
  });
  on('agent_start', () => own?.status === 'idle' && report('busy'));
  // `agent_end` also comes before each retry.
  on('agent_settled', (event) => {
    const aborted = event.aborted && !whyStopped();
    abortedAt = aborted ? Date.now() : 0;
    // A headless run has no Escape key, so only a signal aborts it.
    report(aborted && own?.isHeadless ? 'busy' : 'idle');
  });
  on('input', async ({ text = '' }, context) => {
    if (own?.isHeadless) await awaitRelease(home, { ...own, prompt: text }).catch(() => {});
    const reason = whyStopped();
    if (!reason) return undefined;
    if (own?.isHeadless) console.error(reason);
    else context.ui.notify(reason, 'warning');
    return { action: 'handled' };
  });
  // This leaves no record, so it is added to each request. At the start it spoils the provider's cache only once.
  on('context', ({ messages = [] }) => {
    const content = own && !own.isHeadless && readBriefing(home, own.sessionId);
    return content ? { messages: [{ role: 'user', content, timestamp: 0 }, ...messages] } : undefined;
  });
  on('ui_prompt_start', () => report('waiting'));
  on('ui_prompt_end', (_, context) => report(context.isIdle() ? 'idle' : 'busy'));

  // A command's first update is empty, and comes before it has printed anything.
  on('tool_execution_update', ({ partialResult }) => {
    if (!own || !partialResult?.content?.length || Math.abs(Date.now() - (own.outputAt ?? 0)) < OUTPUT_EVERY_MS) return;
    own = { ...own, outputAt: Date.now() };
    register(registry, own);
  });
  on('tool_result', ({ content = [] }) => {
    const text = claim('note');
    return text ? { content: [...content, { type: 'text', text }] } : undefined;
  });
  on('before_agent_start', () => {
    const content = claim('note');
    return content ? { message: { customType: NOTE_TYPE, content, display: true } } : undefined;
  });

  on('session_shutdown', ({ reason }) => {
    clearInterval(timer);
    withdrawLaunch();
    const last = own;
    own = null;
    if (!last) return;
    // After `/new` or `/resume` the process lives on, in another session.
    if (reason !== 'quit' || !fs.existsSync(last.transcriptPath)) return removeQuietly(fileIn(registry, last));
    // The reason is `quit` after a signal too. But only for a person has the client given the terminal back by now.
    const wasQuit = !last.isHeadless && process.stdin.isRaw === false;
    // A signal ends the turn as Escape does. Only a status newer than that record shows that the work was cut off.
    const isCutOff = !wasQuit && (last.status === 'busy' || Date.now() - abortedAt < ENDS_WITHIN_MS);
    const launch = { obstacle: 'it was told to end' };
    const ended = { ...last, status: isCutOff ? 'busy' : 'idle', wasQuit, launch } as const;
    process.once('exit', () => quietly(() => register(registry, { ...ended, statusAt: Date.now() + 1 })));
  });
}

/** Null under `--no-session`. */
function registrationOf(context: Context): Registration | null {
  const { cwd, mode, sessionManager } = context;
  const [sessionId, transcriptPath] = [sessionManager.getSessionId(), sessionManager.getSessionFile()];
  if (!transcriptPath || !isSafeName(sessionId)) return null;
  const isHeadless = mode === 'print' || mode === 'json';
  const hasProviderFlag = process.argv.some((word) => /^(-e|--extension|--api-key)(=|$)/.test(word));
  const session = { sessionId, transcriptPath: path.resolve(transcriptPath), cwd, isHeadless };
  return { ...newRegistration(session), hasProviderFlag };
}
