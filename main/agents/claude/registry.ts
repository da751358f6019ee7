import path from 'node:path';
import type { Client, WaitCause } from '../../core/session/facts.ts';
import { JsonFolder } from '../../system/json-folder.ts';
import type { ClientEntry, Registry, Root } from '../agent.ts';
import { asNumber, asObject, asText, asTime } from '../json.ts';
import { projectName } from './layout.ts';

/** The `.key` files beside them hold secrets, and are never opened. */
const ENTRY_FILE = /^\d+\.json$/;
const STATUSES = new Map<unknown, Client['status']>([
  ['busy', 'busy'],
  ['idle', 'idle'],
  ['shell', 'background'],
  ['waiting', 'waiting'],
]);

export function registryFolder(root: Root): string {
  return path.join(path.dirname(root.path), 'sessions');
}

/** Reads the file that each running client keeps about itself. A killed client's file stays. */
export function createRegistry(root: Root): Registry {
  const files = new JsonFolder(registryFolder(root), (json) => parseEntries(json, root.path));
  return () => files.read((name) => ENTRY_FILE.test(name)).flatMap(([, entries]) => entries);
}

function parseEntries(json: unknown, root: string): ClientEntry[] | null {
  const { parkedJobId, spare } = asObject(json);
  // A parked client has sent its turn to the background, and a spare worker of the daemon has none yet.
  if (asText(parkedJobId) || spare === true) return [];
  const entry = parseEntry(json, root);
  return entry && [entry];
}

function parseEntry(json: unknown, root: string): ClientEntry | null {
  const entry = asObject(json);
  const pid = asNumber(entry.pid);
  const sessionId = asText(entry.sessionId);
  if (pid === null || sessionId === null) return null;
  const processStartedAt = asTime(entry.startedAt) ?? 0;
  const cwd = asText(entry.cwd) ?? '';
  return {
    pid,
    sessionId,
    transcriptPath: path.join(root, projectName(cwd), `${path.basename(sessionId)}.jsonl`),
    cwd,
    title: entry.nameSource === 'derived' ? null : asText(entry.name),
    processStartedAt,
    // After `/clear` the same process runs a new session.
    startedAt: asTime(entry.sessionSince) ?? processStartedAt,
    startToken: asText(entry.procStart) ?? asNumber(entry.procStart)?.toString() ?? null,
    isHeadless: asText(entry.entrypoint)?.startsWith('sdk') ?? false,
    isSupervised: entry.kind === 'bg',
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
