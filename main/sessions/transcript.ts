import fs from 'node:fs';
import path from 'node:path';
import type { Activity } from '../core/activity.ts';
import { listOrEmpty, statOrNull } from '../system/files.ts';
import { Follower } from './follower.ts';
import type { AgentReader } from './reader.ts';

const MAX_DEPTH = 4;

interface Output {
  path: string;
  at: number;
}

/** A file at the top of a project folder, with the subagents' files nested below it. */
export class Transcript {
  readonly main: Follower;
  /** Where its subagents write. */
  folders: string[] = [];
  /** Where and when a foreground command last printed something. */
  output: Output | null = null;
  private readonly nested = new Map<string, { id: string; follower: Follower }>();

  constructor(
    readonly path: string,
    private readonly identity: { id: string; isSubagent: boolean },
    private readonly reader: AgentReader,
  ) {
    this.main = new Follower(path, reader, identity.isSubagent);
  }

  get isSubagent(): boolean {
    return this.identity.isSubagent;
  }

  get sessionId(): string | null {
    return this.isSubagent ? this.main.digest.sessionId : this.identity.id;
  }

  get cwd(): string | null {
    const { cwd } = this.main.digest;
    return cwd && this.reader.startFolder(this.path, cwd);
  }

  get modifiedAt(): number {
    return [...this.nested.values()].reduce(
      (time, { follower }) => Math.max(time, follower.modifiedAt),
      this.main.modifiedAt,
    );
  }

  get activity(): Activity {
    const { own, knownRecords } = this.main.digest;
    const { modifiedAt } = this.main;
    // Only a transcript with no record of any known type falls back on its mtime.
    return knownRecords === 0 && modifiedAt > 0
      ? { ...own, progressAt: modifiedAt, progressStamp: modifiedAt, lastEventAt: modifiedAt }
      : own;
  }

  get subagents(): { id: string; activity: Activity }[] {
    const files = [...this.nested.values()].map(({ id, follower }) => ({ id, ...follower.digest }));
    if (this.isSubagent) files.push({ id: this.identity.id, ...this.main.digest });
    const inline = this.isSubagent ? [] : [{ id: '', activity: this.main.digest.subagent }];
    return [
      ...inline,
      ...files.map(({ id, own, subagent }) => ({ id, activity: subagent.lastEventAt ? subagent : own })),
    ].filter(({ activity }) => activity.lastEventAt !== null);
  }

  /** Files last written before `horizon` are left unread. */
  *catchUp(now: number, horizon: number): Generator<void> {
    yield* this.main.catchUp(now);
    if (this.isSubagent) return;
    this.folders = [];
    this.findNested(this.reader.subagentFolder(this.path), horizon, 0);
    for (const { follower } of this.nested.values()) yield* follower.catchUp(now);
    this.output = this.findOutput(now);
  }

  private findNested(folder: string, horizon: number, depth: number): void {
    if (depth > MAX_DEPTH || !statOrNull(folder)?.isDirectory()) return;
    this.folders.push(folder);
    for (const entry of entriesOf(folder)) {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) this.findNested(file, horizon, depth + 1);
      const identity = entry.isFile() && !this.nested.has(file) && this.reader.identify(entry.name);
      if (identity && (statOrNull(file)?.mtimeMs ?? 0) >= horizon) {
        this.nested.set(file, { id: identity.id, follower: new Follower(file, this.reader, true) });
      }
    }
  }

  private findOutput(now: number): Output | null {
    const turns = [this.activity, ...this.subagents.map(({ activity }) => activity)];
    const starts = turns.flatMap(({ calls }) =>
      calls.flatMap(({ command, startedAt }) => (command ? [startedAt] : [])),
    );
    if (starts.length === 0) return null;

    // A chatty server in the background must not hide a hung command.
    const background = new Set(turns.flatMap(({ tasks, endedTasks }) => [...tasks.map(({ id }) => id), ...endedTasks]));
    const folder = this.reader.outputFolder(this.path);
    const outputs = listOrEmpty(folder).flatMap((name) => {
      const stats = background.has(path.parse(name).name) ? null : statOrNull(path.join(folder, name));
      const isOlderThanCalls = stats && stats.birthtimeMs > 0 && stats.birthtimeMs < Math.min(...starts) - 1000;
      return stats && stats.size > 0 && !isOlderThanCalls
        ? [{ path: path.join(folder, name), at: Math.min(Math.round(stats.mtimeMs), now) }]
        : [];
    });
    return outputs.sort((a, b) => b.at - a.at)[0] ?? null;
  }
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
