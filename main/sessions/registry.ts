import path from 'node:path';
import type { Client } from '../core/session.ts';
import { MINUTE } from '../core/time.ts';
import { listOrEmpty, readJsonOrNull, signatureOf, statOrNull } from '../system/files.ts';
import { type ProcessInfo, pidDomain, pidExists, quickStartToken } from '../system/processes.ts';
import type { ReaderFor, Registration } from './reader.ts';

export interface RegisteredClient extends Registration, Client {
  root: string;
}

/** The clients that have registered under some roots, and whether each still lives. */
export class Registry {
  private entries = new Map<string, { signature: string; client: RegisteredClient }>();

  constructor(private readonly readerFor: ReaderFor) {}

  /**
   * `table` is a recent list of processes, for systems that give a start time no other way.
   * The clients of a root that no longer `answers` stay as they were last seen.
   */
  refresh(roots: string[], table: ProcessInfo[], answers = (_root: string): boolean => true): void {
    const known = this.entries;
    this.entries = new Map([...known].filter(([, { client }]) => !answers(client.root)));
    for (const root of roots.filter(answers)) {
      const reader = this.readerFor(root);
      const folder = reader.registryFolder(root);
      for (const name of listOrEmpty(folder).filter(reader.isRegistryFile)) {
        const file = path.join(folder, name);
        const signature = signatureOf(statOrNull(file));
        const before = known.get(file);
        const isUnchanged = before?.signature === signature;
        // A file caught half written leaves its last content in force.
        const entry = (isUnchanged ? null : reader.parseRegistration(readJsonOrNull(file))) ?? before?.client;
        if (!entry) continue;
        const liveness = isUnchanged && before.client.liveness === 'dead' ? 'dead' : livenessOf(entry, root, table);
        this.entries.set(file, { signature, client: { ...entry, root, liveness } });
      }
    }
  }

  /** By session id. A killed client's file stays, so a session that was resumed has several. */
  clients(): Map<string, RegisteredClient> {
    const rank = ({ liveness }: Client): number => (liveness === 'alive' ? 1 : 0);
    const all = [...this.entries.values()].map(({ client }) => client);
    all.sort((a, b) => rank(a) - rank(b) || a.startedAt - b.startedAt);
    return new Map(all.map((client) => [client.sessionId, client]));
  }
}

function livenessOf(entry: Registration, root: string, table: ProcessInfo[]): Client['liveness'] {
  if (!isOfThisMachine(entry, root)) return 'unknown';
  if (!pidExists(entry.pid)) return 'dead';
  const token = quickStartToken(entry.pid);
  if (token !== null) return entry.startToken === null || entry.startToken === token ? 'alive' : 'dead';
  const startedAt = table.find(({ pid }) => pid === entry.pid)?.startedAt ?? 0;
  const isReused = entry.processStartedAt > 0 && startedAt > entry.processStartedAt + MINUTE;
  return isReused ? 'dead' : 'alive';
}

function isOfThisMachine({ pidDomain: domain }: Registration, root: string): boolean {
  if (process.platform === 'linux') return domain === null || domain === pidDomain();
  // Only Linux's form of the domain is known. A UNC path leads to WSL or to another machine.
  return !domain?.startsWith('linux:') && !root.startsWith('\\\\');
}
