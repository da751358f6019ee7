import path from 'node:path';
import type { Agent, Identity, Root } from '../../agents/agent.ts';
import { MINUTE } from '../../base/time.ts';
import type { Activity } from '../../core/session/activity.ts';
import type { Client } from '../../core/session/facts.ts';
import { NO_PROGRESS } from '../../core/session/results.ts';
import { pathsIn, statOrNull } from '../../system/files.ts';
import { changesState, isNewerFormat } from './digest.ts';
import { Follower, type RecordFollower } from './follower.ts';
import { firstRecord } from './json-lines.ts';
import { backgroundOutputAt, foregroundOutput, type OutputFile } from './output.ts';

/** How deep subagents' folders are searched. */
export const MAX_DEPTH = 4;

/** A step after so long a pause may end a stall. */
const LONG_PAUSE = MINUTE;

/** Null for a file that is no transcript, or does not say yet whose it is. */
export function identify(file: string, { layout }: Agent): Identity | null {
  return layout.isTranscript(path.basename(file)) ? layout.identify(file, () => firstRecord(file)) : null;
}

/**
 * Sorts a session's files, the one that counts first. One that was resumed from another folder has a file in each, and
 * a client may open an empty one before it goes on in the old.
 */
export function byRelevance(a: Transcript, b: Transcript): number {
  const isEmpty = ({ activity }: Transcript): number => Number(activity.lastEventAt === null);
  return isEmpty(a) - isEmpty(b) || b.modifiedAt - a.modifiedAt;
}

/** A transcript's file, with the subagents' files nested below it. */
export class Transcript {
  /** Where its subagents write. */
  folders: string[] = [];
  /** Where and when a foreground command last printed something. */
  output: OutputFile | null = null;
  backgroundOutputAt: number | null = null;
  readonly subagentFolder: string | undefined;
  private readonly nested = new Map<string, { id: string; follower: Follower }>();
  /** What the hook said of the prompt at that time. */
  private reported: { promptAt: number | null; isHeadless?: boolean | undefined } = { promptAt: null };

  constructor(
    readonly path: string,
    private readonly identity: Identity,
    readonly root: Root,
    readonly main: RecordFollower = new Follower(path, root.agent, identity.isSubagent),
  ) {
    this.subagentFolder = root.agent.layout.subagentFolder?.(path, identity.id);
  }

  /** Its own, also for a subagent. */
  get id(): string {
    return this.identity.id;
  }

  get isSubagent(): boolean {
    return this.identity.isSubagent;
  }

  /** One that could never be read is known by its name alone, and may prove to be a subagent's. */
  get isIdentified(): boolean {
    return this.main.signature !== '' || this.main.problem === null;
  }

  get sessionId(): string | null {
    return this.isSubagent ? (this.identity.parentId ?? this.main.digest.sessionId) : this.identity.id;
  }

  get cwd(): string | null {
    const { cwd } = this.main.digest;
    return cwd && (this.root.agent.layout.startFolder?.(this.path, cwd) ?? cwd);
  }

  get modifiedAt(): number {
    return Math.max(this.main.modifiedAt, ...[...this.nested.values()].map(({ follower }) => follower.modifiedAt));
  }

  get activity(): Activity {
    const { digest, modifiedAt } = this.main;
    // Only a transcript that cannot be understood falls back on its mtime. A failure stands until there is progress.
    const isOpaque = (digest.knownRecords === 0 || isNewerFormat(digest)) && !digest.own.failure;
    return isOpaque && modifiedAt > 0
      ? {
          ...digest.own,
          turn: 'ended',
          calls: [],
          progress: NO_PROGRESS,
          progressAt: modifiedAt,
          progressStamp: modifiedAt,
          lastEventAt: modifiedAt,
          // The agent's own writes may well be work. A foreign file's must not hide a silence.
          calledToolAt: isNewerFormat(digest) ? modifiedAt : digest.own.calledToolAt,
        }
      : digest.own;
  }

  get subagents(): { id: string; activity: Activity }[] {
    const files = [...this.nested.values()].map(({ id, follower }) => ({ id, ...follower.digest }));
    if (this.isSubagent) files.push({ id: this.identity.id, ...this.main.digest });
    return [
      ...(this.isSubagent ? [] : this.main.digest.subagents),
      ...files.map(({ id, own, subagents: [first] }) => ({
        id,
        activity: first?.activity.lastEventAt ? first.activity : own,
      })),
    ].filter(({ activity }) => activity.lastEventAt !== null);
  }

  /**
   * Learns from its client or its hook whether a program drives it, for an agent whose records do not say. True if it
   * must be read again.
   */
  learnIfHeadless(client: Client | undefined): boolean {
    const { main } = this;
    if (this.isSubagent || !(main instanceof Follower)) return false;
    const { promptAt } = main.digest.own;
    if (promptAt !== this.reported.promptAt)
      this.reported = { promptAt, isHeadless: this.root.agent.hooks?.saysHeadless?.(this.root.places, this.id) };
    const byClient = client?.pid ? client.isHeadless : main.isHeadless;
    const isHeadless = this.reported.isHeadless ?? byClient;
    if (isHeadless === main.isHeadless) return false;
    main.readAgain(isHeadless);
    return true;
  }

  /** Whether the reply that ended its turn may yet be followed by more. */
  isSettling(now: number): boolean {
    const { endingSettlesIn } = this.root.agent;
    const { digest, modifiedAt } = this.main;
    return endingSettlesIn !== undefined && digest.own.lastWords !== null && now - modifiedAt < endingSettlesIn;
  }

  /** Whether what has just been written can wait for the next scan. */
  canDefer(now: number): boolean {
    return now - this.main.modifiedAt < LONG_PAUSE && this.main.hasOnlyNewSteps();
  }

  /** Folds in the new records of its own file alone. True if they are more than a step of a turn that is under way. */
  *foldNewRecords(now: number): Generator<void, boolean> {
    const { digest: before, modifiedAt } = this.main;
    yield* this.main.catchUp(now);
    return changesState(before, this.main.digest) || this.main.modifiedAt - modifiedAt >= LONG_PAUSE;
  }

  /** Files last written before `horizon` are left unread. */
  *catchUp(now: number, horizon: number): Generator<void> {
    yield* this.main.catchUp(now);
    if (this.isSubagent) return;
    this.folders = [];
    if (this.subagentFolder) this.findNested(this.subagentFolder, horizon, 0);
    for (const { follower } of this.nested.values()) yield* follower.catchUp(now);
    const outputs = this.root.agent.layout.outputFolder?.(this.path);
    if (!outputs) return;
    this.output = foregroundOutput(this, outputs, now);
    this.backgroundOutputAt = backgroundOutputAt(this, outputs, now);
  }

  private findNested(folder: string, horizon: number, depth: number): void {
    if (depth > MAX_DEPTH || !statOrNull(folder)?.isDirectory()) return;
    this.folders.push(folder);
    for (const file of pathsIn(folder)) {
      if (this.nested.has(file)) continue;
      const identity = identify(file, this.root.agent);
      if (!identity) this.findNested(file, horizon, depth + 1);
      else if ((statOrNull(file)?.mtimeMs ?? 0) >= horizon)
        this.nested.set(file, { id: identity.id, follower: new Follower(file, this.root.agent, true) });
    }
  }
}
