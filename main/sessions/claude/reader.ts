import os from 'node:os';
import path from 'node:path';
import type { Client, WaitCause } from '../../core/session.ts';
import type { AgentReader, Registration } from '../reader.ts';
import { sharpen } from './hooks.ts';
import { asNumber, asObject, asText, asTime } from './json.ts';
import { parseRecord } from './records.ts';
import { runsCommand } from './shell.ts';

const STATUSES = new Map<unknown, Client['status']>([
  ['busy', 'busy'],
  ['idle', 'idle'],
  ['shell', 'background'],
  ['waiting', 'waiting'],
]);

export const claudeReader: AgentReader = {
  processName: 'claude',
  claims: () => true,
  parseRecord,
  parseRegistration,
  runsCommand,
  sharpen,

  identify(fileName) {
    if (!fileName.endsWith('.jsonl')) return null;
    const name = fileName.slice(0, -'.jsonl'.length);
    const isSubagent = name.startsWith('agent-');
    return { id: isSubagent ? name.slice('agent-'.length) : name, isSubagent };
  },

  subagentFolder: (transcript) => transcript.slice(0, -'.jsonl'.length),

  startFolder(transcript, cwd) {
    const project = path.basename(path.dirname(transcript));
    const isBelow = projectName(cwd).startsWith(project) && /[\\/]/.test(cwd.charAt(project.length));
    return isBelow ? cwd.slice(0, project.length) : cwd;
  },

  registryFolder: (root) => path.join(path.dirname(root), 'sessions'),

  // The `.key` files beside them hold secrets, and are never opened.
  isRegistryFile: (fileName) => /^\d+\.json$/.test(fileName),

  transcriptPath: (root, { cwd, sessionId }) => path.join(root, projectName(cwd), `${path.basename(sessionId)}.jsonl`),

  outputFolder(transcript) {
    const isWindows = process.platform === 'win32';
    const temporary = process.env.CLAUDE_CODE_TMPDIR ?? (isWindows ? os.tmpdir() : '/tmp');
    const own = isWindows ? 'claude' : `claude-${process.getuid?.()}`;
    return path.join(
      temporary,
      own,
      path.basename(path.dirname(transcript)),
      path.basename(transcript, '.jsonl'),
      'tasks',
    );
  },
};

function projectName(cwd: string): string {
  return cwd.replace(/[^a-zA-Z0-9]/g, '-');
}

function parseRegistration(json: unknown): Registration | null {
  const entry = asObject(json);
  const pid = asNumber(entry.pid);
  const sessionId = asText(entry.sessionId);
  if (pid === null || sessionId === null) return null;
  const processStartedAt = asTime(entry.startedAt) ?? 0;
  return {
    pid,
    sessionId,
    cwd: asText(entry.cwd) ?? '',
    title: entry.nameSource === 'derived' ? null : asText(entry.name),
    processStartedAt,
    // After `/clear` the same process runs a new session.
    startedAt: asTime(entry.sessionSince) ?? processStartedAt,
    startToken: asText(entry.procStart) ?? asNumber(entry.procStart)?.toString() ?? null,
    pidDomain: asText(entry.pidDomain),
    pane: /%\d+$/.exec(asText(entry.tmux) ?? '')?.[0] ?? null,
    status: STATUSES.get(entry.status) ?? null,
    statusAt: asTime(entry.statusUpdatedAt ?? entry.updatedAt) ?? processStartedAt,
    waitingFor: waitCause(asText(entry.waitingFor)),
  };
}

function waitCause(text: string | null): WaitCause | null {
  if (text === null) return null;
  if (/permission|approve/i.test(text)) return 'permission';
  return /input/i.test(text) ? 'question' : 'dialog';
}
