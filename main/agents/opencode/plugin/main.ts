// What runs inside opencode. It decides nothing, and whatever happens it leaves the session undisturbed.
import os from 'node:os';
import path from 'node:path';
import { isatty } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import { readBriefing } from '../../../storage/control-files.ts';
import { addressees, isSafeName } from '../../../storage/hook-files.ts';
import { newRegistration, registryFolder, removeOldRegistrations } from '../../extension/registration.ts';
import { claimText, HOME_MARK, POLL_MS, quietly } from '../../extension/runtime.ts';
import { awaitRelease } from '../../held-rounds.ts';
import { textOf } from '../../json.ts';
import type { Hooks, Message, Part, PluginEvent, Server, SessionInfo } from './api.ts';
import { keepsRightToAllow } from './right-to-allow.ts';
import { Session } from './session.ts';

/** opencode takes each export for a plugin, and calls it for each project that it opens. */
export default async function attach({ client }: { client: { _client: Server } }): Promise<Partial<Hooks>> {
  if (process.env.SESSION_WATCHDOG_JUDGE) return {};
  const [home, server] = [HOME_MARK, client._client];
  const mayAllow = (): boolean => keepsRightToAllow(home, fileURLToPath(import.meta.url));
  const hadTerminal = isatty(0);
  /** A subagent's id leads to the session that it works for. */
  const sessions = new Map<string, Session>();

  async function addSession(prompt: Message): Promise<void> {
    const info = (await server.get({ url: `/session/${prompt.sessionID}` })).data as SessionInfo;
    const { id: sessionId, parentID, directory: cwd } = info;
    if (!isSafeName(sessionId) || sessions.has(sessionId)) return;
    const own = newRegistration({
      sessionId,
      cwd,
      transcriptPath: transcriptPathOf(sessionId),
      isHeadless: isHeadless(info),
    });
    const session = parentID ? sessions.get(parentID) : new Session({ home, server, mayAllow }, own, prompt);
    if (session) sessions.set(sessionId, session);
    if (!parentID) removeOldRegistrations(registryFolder(home, 'opencode'));
  }

  const ownSession = (id: string): Session | undefined => (sessions.get(id)?.id === id ? sessions.get(id) : undefined);

  const timer = setInterval(() => {
    const addressed = sessions.size > 0 ? addressees(home) : [];
    for (const session of new Set(sessions.values())) session.poll(addressed.includes(session.id)).catch(() => {});
  }, POLL_MS).unref();

  return neverFailing({
    event: ({ event }) => follow(event, sessions),

    async 'chat.message'(_, { message, parts }) {
      if (!sessions.has(message.sessionID)) await addSession(message);
      const session = ownSession(message.sessionID);
      if (!session) return;
      // For its effect, so that a config that is switched off and on again between two dialogs grants nothing.
      quietly(mayAllow);
      if (session.own.isHeadless) await awaitRelease(home, { ...session.own, prompt: textOf(parts) });
      const last = parts.at(-1);
      const note = last && claimText(home, session.id, 'note');
      if (note) parts.push(addedPart(`${last.id}0`, message, note));
    },

    // Before each request. To refuse the prompt itself would show the user only "Unexpected server error".
    'chat.params': ({ sessionID }) => sessions.get(sessionID)?.enforceStop(),

    // This leaves no record, so it is added to each request. At the start it spoils the provider's cache only once.
    'experimental.chat.messages.transform'(_, { messages }) {
      const [first] = messages;
      const session = first && ownSession(first.info.sessionID);
      const text = session && !session.own.isHeadless && readBriefing(home, session.id);
      if (text) messages[0] = { ...first, parts: [addedPart('prt_briefing', first.info, text), ...first.parts] };
    },

    'tool.execute.before': ({ sessionID, callID, tool }, { args }) =>
      ownSession(sessionID)?.noteCall(callID, { tool, args }),

    'tool.execute.after'({ sessionID }, result) {
      const note = ownSession(sessionID) && typeof result.output === 'string' && claimText(home, sessionID, 'note');
      if (note) result.output += `\n\n${note}`;
    },

    dispose() {
      clearInterval(timer);
      for (const session of new Set(sessions.values())) {
        session.closeDialogs(() => true);
        if (hadTerminal && !isatty(0) && !session.own.isHeadless) session.noteHangup();
      }
    },
  });
}

function follow({ type, properties }: PluginEvent, sessions: Map<string, Session>): void {
  switch (type) {
    case 'session.status':
      sessions.get(properties.sessionID)?.noteStatus(properties.sessionID, properties.status);
      break;
    case 'message.updated':
      if (properties.info.role === 'user') sessions.get(properties.info.sessionID)?.notePrompt(properties.info);
      break;
    case 'message.part.updated': {
      const [session, { callID, state }] = [sessions.get(properties.sessionID), properties.part];
      if (session?.id === properties.sessionID && callID && state?.status !== 'pending')
        session.noteCall(callID, state?.status === 'running' ? { isRecorded: true } : null);
      break;
    }
    case 'permission.asked':
    case 'question.asked':
      sessions.get(properties.sessionID)?.openDialog(properties);
      break;
    case 'permission.replied':
    case 'question.replied':
    case 'question.rejected':
      sessions.get(properties.sessionID)?.closeDialogs(({ id }) => id === properties.requestID);
  }
}

/** The terminal client runs its plugins in a worker. A server knows a session of `run --attach` by its ban on questions. */
function isHeadless({ permission: rules = [] }: SessionInfo): boolean {
  const bansQuestions = rules.some(({ permission, action }) => permission === 'question' && action === 'deny');
  return isMainThread && (process.argv.includes('run') || bansQuestions);
}

/** A session's path is its database's, followed by its id. */
function transcriptPathOf(sessionId: string): string {
  const { XDG_DATA_HOME, OPENCODE_DB } = process.env;
  const data = XDG_DATA_HOME || path.join(os.homedir(), '.local', 'share');
  return path.resolve(data, 'opencode', OPENCODE_DB || 'opencode.db', sessionId);
}

/** Text that the model reads with a prompt, and that the client does not show as the user's. */
function addedPart(id: string, { id: messageID, sessionID }: Message, text: string): Part {
  const belonging = { messageID, sessionID, synthetic: true };
  return { id, type: 'text', text, ...belonging };
}

function neverFailing(hooks: Hooks): Partial<Hooks> {
  const guarded = Object.entries(hooks).map(([name, hook]) => [
    name,
    async (...args: unknown[]) => {
      await Promise.resolve(quietly(() => hook(...args))).catch(() => {});
    },
  ]);
  return Object.fromEntries(guarded);
}
