import { setTimeout as sleep } from 'node:timers/promises';
import { plainLine } from '../base/text.ts';
import { type Client, isPromptStatus, type SessionFacts } from '../core/session/facts.ts';
import { statOrNull } from '../system/files.ts';
import { platform } from '../system/platform/current.ts';
import { ancestorsOf, listProcesses } from '../system/processes.ts';
import { run, succeeded } from '../system/run.ts';
import { hasHooks, type Target, whyNoHooks } from './target.ts';

/** Enter that comes sooner is taken for part of the paste. */
const PASTE_SETTLES_MS = 400;
const PANE_FORMAT =
  '#{pane_id} #{pane_pid} #{pane_tty} #{pane_in_mode}#{pane_dead}#{pane_input_off}#{pane_synchronized}';
const DEFAULT_SOCKET = /^(\/private)?\/tmp\/tmux-\d+\/default$/;

type Tmux = (...args: string[]) => Promise<string>;

/** The pane that a session's client says it is in. Nothing has verified that. */
export function paneOf({ session: { client, tmuxPane } }: Target): string | undefined {
  return client?.pid ? (client.pane ?? tmuxPane) : undefined;
}

export function terminalOf(target: Target): SessionFacts['terminal'] {
  const pane = paneOf(target);
  // The pane of a container's client is on a server that cannot be named from here.
  if (!pane || !/^%\d+$/.test(pane) || target.session.client?.liveness !== 'alive') return undefined;
  const socket = socketOf(target);
  return socket && !DEFAULT_SOCKET.test(socket) ? { pane, socket } : { pane };
}

/** Types a line at the session's prompt. Throws, saying why, rather than risk a key in the wrong place. */
export async function pasteLine(target: Target, line: string): Promise<void> {
  const { tmux, pane } = await paneAtPrompt(target);
  const buffer = `session-watchdog-${process.pid}-${pane.slice(1)}`;
  // Clears any draft. A bracketed paste, unlike typed keys, cannot choose from a menu.
  await tmux('send-keys', '-t', pane, 'C-u');
  await tmux('set-buffer', '-b', buffer, '--', `${plainLine(line, 4000)} `);
  await tmux('paste-buffer', '-p', '-d', '-b', buffer, '-t', pane);
  await sleep(PASTE_SETTLES_MS);
  await paneAtPrompt(target);
  // Never a second time: that one approves a dialog.
  await tmux('send-keys', '-t', pane, 'Enter');
}

/** Throws, saying why, unless the session's pane could take a paste. It sends no key. */
export async function checkPane(target: Target): Promise<void> {
  await verifiedPane(target, () => true);
}

export async function pressEscape(target: Target): Promise<void> {
  // Only a client that speaks for itself can tell work from a dialog, which Escape would answer.
  if (target.session.tmuxPane) throw new Error(`${target.agent.name} takes keys only at its prompt`);
  const { tmux, pane } = await verifiedPane(target, (status) => status === 'busy');
  await tmux('send-keys', '-t', pane, 'Escape');
}

/** A status that was read from transcripts holds only while they are as they were. */
async function paneAtPrompt(target: Target): ReturnType<typeof verifiedPane> {
  const verified = await verifiedPane(target, isPromptStatus);
  const { tmuxPane, files = [] } = target.session;
  if (tmuxPane && files.some(({ path, modifiedAt }) => (statOrNull(path)?.mtimeMs ?? Infinity) > modifiedAt + 1))
    throw new Error('its state has changed');
  return verified;
}

async function verifiedPane(
  target: Target,
  isExpected: (status: Client['status']) => boolean,
): Promise<{ tmux: Tmux; pane: string }> {
  const { session, agent, freshClient } = target;
  const [pid, pane] = [session.client?.pid, paneOf(target)];
  const needsHooks = agent.clients.findOwners && agent.control?.menu && !hasHooks(target);
  if (!pid || !pane) throw new Error(needsHooks ? whyNoHooks(target) : 'it does not run in tmux');
  if (!agent.control?.menu) throw new Error(`keys cannot be sent to ${agent.name}`);
  const socket = socketOf(target);
  const tmux: Tmux = (...args) => output(['tmux', ...(socket ? ['-S', socket] : []), ...args], 'tmux does not answer');

  // Every tmux server has a pane %0, so the pane must prove to be this process's.
  const [id, panePid, paneTerminal = '', flags = ''] = (
    await tmux('display-message', '-p', '-t', pane, PANE_FORMAT)
  ).split(' ');
  const table = await listProcesses();
  const lineage = [pid, ...ancestorsOf(pid, table).map((parent) => parent.pid)];
  if (id !== pane || !lineage.includes(Number(panePid))) throw new Error('its tmux pane belongs to another process');
  if (flags.includes('1')) throw new Error('its tmux pane is in copy mode, or takes no input of its own');

  const [terminal, group, foreground] = (
    await output(['ps', '-o', 'tty=,pgid=,tpgid=', '-p', String(pid)], 'ps does not know it')
  ).split(/\s+/);
  if (!paneTerminal.endsWith(`/${terminal}`) || group !== foreground)
    throw new Error('something else is in the foreground of its pane');
  if (agent.control.menu.test(await tmux('capture-pane', '-p', '-t', pane)))
    throw new Error('a menu or dialog is open');

  const client = freshClient(table);
  if (client?.liveness !== 'alive' || client.pid !== pid || !isExpected(client.status))
    throw new Error('its state has changed');
  return { tmux, pane };
}

async function output(argv: string[], otherwise: string): Promise<string> {
  const result = await run(argv, { timeoutMs: 5000 });
  if (!succeeded(result)) throw new Error(result.ended === 'not-started' ? result.detail : otherwise);
  return result.stdout.trim();
}

/**
 * The tmux server of a client, which the registry does not name. Without the hooks only Linux can tell, and elsewhere
 * the default is tried.
 */
function socketOf({ session: { client, tmuxSocket } }: Target): string | undefined {
  return tmuxSocket ?? /^(.+),\d+,\d+$/s.exec((client && platform.variableOf(client.pid, 'TMUX')) ?? '')?.[1];
}
