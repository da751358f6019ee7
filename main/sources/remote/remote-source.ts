import { errorText } from '../../base/text.ts';
import { HOUR, SECOND } from '../../base/time.ts';
import type { ProcessToCheck } from '../../core/runs/runs.ts';
import type { RunningItem } from '../../core/session/findings.ts';
import { splitHost, THIS_HOST } from '../../core/session/host.ts';
import type { LimitWindow } from '../../core/session/limits.ts';
import type {
  ActionResult,
  CommandOutput,
  Conversation,
  FolderReader,
  HostStatus,
  Route,
  ScanRequest,
  SessionAction,
  SessionScan,
  SessionSource,
} from '../source.ts';
import { NO_SCAN } from '../source-set.ts';
import type { Connection } from './connection.ts';
import { LinkError, TROUBLES } from './link-errors.ts';
import { Mirror } from './mirror.ts';
import type { ProbeSettings } from './protocol.ts';
import { remoteFolders } from './remote-folders.ts';

/** Unless the probe has announced a change, its last scan serves this long. That keeps an idle link quiet. */
const ASK_AFTER = 10 * SECOND;
/** Nothing is concluded from an older scan. */
const STALE_AFTER = 15 * SECOND;
/** The sessions of one scan come in this many replies at most. */
const MOST_PARTS = 50;
/** A second watchdog would do these twice. The owner's answers and stops still go through. */
const AUTOMATIC: SessionAction['type'][] = ['nudge', 'restart', 'brief', 'stop-item', 'note'];
const LEFT_TO_OWN = 'that is left to the watchdog that runs there';

export type SourceSettings = Pick<ProbeSettings, 'agentIds' | 'asksAgents' | 'mayAllow' | 'roots'>;

const own = (sessionId: string): string => splitHost(sessionId).own;

/** The sessions that a probe finds, on another host or on a share of this one. */
export class RemoteSource implements SessionSource {
  readonly hostId: string;
  readonly folders: FolderReader;
  /** Those of the present link, whose probe sends only what has changed. */
  private mirror: Mirror | null = null;
  private sentSettings = '';
  private latest: { scan: SessionScan; summary: Mirror['summary']; at: number } | null = null;
  private error: Error | null = null;
  private request: ScanRequest | null = null;
  private refreshing: Promise<void> | null = null;
  private hasChanged = false;
  private isAwaited = false;
  private retryTimer: NodeJS.Timeout | undefined;
  /** Releases that did not get there. Their runs would otherwise stay held. */
  private owedReleases: SessionAction[] = [];

  /** Given `onChange`, it follows its sessions live, and makes a lost link anew by itself. */
  constructor(
    private readonly id: string,
    private readonly connection: Connection,
    private readonly settings: () => SourceSettings,
    private readonly onChange?: () => void,
  ) {
    this.hostId = connection.hostId;
    this.folders = remoteFolders(connection);
    connection.on('changed', () => this.noteChange());
    connection.on('closed', () => {
      this.mirror = null;
      if (!this.refreshing) this.noteChange();
    });
  }

  async scan(request: ScanRequest): Promise<SessionScan> {
    this.request = request;
    if (this.isDue()) {
      this.isAwaited = true;
      await this.connection.briefly(this.refresh()).catch(() => {});
      this.isAwaited = false;
    }
    return this.hostId === THIS_HOST ? this.scanOfShare() : this.scanOfHost();
  }

  async deadProcesses(processes: ProcessToCheck[]): Promise<string[]> {
    if (!this.isUp) return [];
    const dead = await this.connection.briefly(this.connection.ask('deadProcesses', [processes]));
    return processes.map(({ key }) => key).filter((key) => dead.includes(key));
  }

  forget(sessionIds: string[]): void {
    if (this.isUp) this.connection.ask('forget', [sessionIds.map(own)]).catch(() => {});
  }

  conversation(sessionId: string, turns: number): Promise<Conversation | null> {
    return this.connection.ask('conversation', [own(sessionId), turns]);
  }

  output(sessionId: string, item: RunningItem): Promise<CommandOutput> {
    return this.connection.ask('output', [own(sessionId), this.itemThere(item)]);
  }

  async route(sessionId: string): Promise<Route> {
    if (this.hasOwnWatchdog) return { way: null, detail: LEFT_TO_OWN };
    return this.connection.ask('route', [own(sessionId)]).catch((error) => ({ way: null, detail: wordsOf(error) }));
  }

  async perform(action: SessionAction): Promise<ActionResult> {
    if (this.hasOwnWatchdog && AUTOMATIC.includes(action.type)) return { obstacle: LEFT_TO_OWN };
    const sent = { ...action, sessionId: own(action.sessionId) };
    if (sent.type === 'brief') sent.until = this.connection.there(sent.until);
    if (sent.type === 'stop-item') sent.item = this.itemThere(sent.item);
    try {
      return await this.connection.ask('perform', [sent]);
    } catch (error) {
      if (action.type === 'release-run') this.owedReleases.push(action);
      return { obstacle: wordsOf(error) };
    }
  }

  askAgent(sessionId: string, prompt: string, timeoutMs: number, signal: AbortSignal): Promise<string> {
    return this.connection.ask('askAgent', [own(sessionId), prompt, timeoutMs], { extraMs: timeoutMs, signal });
  }

  askLimits(sessionId: string, timeoutMs: number): Promise<LimitWindow[]> {
    return this.connection.ask('askLimits', [own(sessionId), timeoutMs]);
  }

  obstacleToAsking(sessionId: string): Promise<string | null> {
    return this.connection.ask('obstacleToAsking', [own(sessionId)]);
  }

  close(): void {
    this.request = null;
    clearTimeout(this.retryTimer);
    this.connection.close();
  }

  private get age(): number {
    return Math.abs(Date.now() - (this.latest?.at ?? -Infinity));
  }

  private get isUp(): boolean {
    return this.error === null && this.age < STALE_AFTER;
  }

  private get hasOwnWatchdog(): boolean {
    return this.latest?.summary?.hasOwnWatchdog ?? false;
  }

  private itemThere(item: RunningItem): RunningItem {
    return { ...item, startedAt: this.connection.there(item.startedAt) };
  }

  private noteChange(): void {
    this.hasChanged = true;
    this.onChange?.();
  }

  private isDue(): boolean {
    if (this.error) return this.connection.retryInMs === 0 && !this.onChange;
    const isKnown = this.onChange && !this.hasChanged && !this.latest?.scan.needsRescan && this.age < ASK_AFTER;
    return !isKnown || JSON.stringify(this.probeSettings()) !== this.sentSettings;
  }

  /** A scan that a pass has stopped waiting for is announced when it has come, or failed. */
  private refresh(): Promise<void> {
    this.refreshing ??= this.tryTwice()
      .catch((error) => this.noteFailure(error))
      .finally(() => {
        this.refreshing = null;
      });
    return this.refreshing;
  }

  private async tryTwice(): Promise<void> {
    const wasLinked = this.connection.hello !== null;
    // A link may have died unnoticed, as in a sleep. That alone is no loss.
    await this.pull().catch((error) => (wasLinked ? this.pull() : Promise.reject(error)));
    this.error = null;
    for (const release of this.owedReleases.splice(0)) void this.perform(release);
    if (!this.isAwaited || this.hasChanged) this.onChange?.();
  }

  private noteFailure(error: Error): never {
    const isNews = error.message !== this.error?.message;
    this.error = error;
    this.connection.drop(error);
    if (this.onChange && this.request) {
      const retry = (): void => void this.refresh().catch(() => {});
      this.retryTimer = setTimeout(retry, Math.max(this.connection.retryInMs, SECOND)).unref();
      if (isNews) this.onChange();
    }
    throw error;
  }

  private async pull(): Promise<void> {
    const { connection } = this;
    await connection.open();
    for (let part = 0; part < MOST_PARTS; part += 1) {
      const { clock } = connection.memory;
      const known = this.mirror?.clock === clock ? this.mirror : null;
      const mirror = known ?? new Mirror(this.id, this.hostId, clock);
      const settings = this.probeSettings();
      const isTold = known !== null && JSON.stringify(settings) === this.sentSettings;
      Object.assign(this, { mirror, sentSettings: JSON.stringify(settings), hasChanged: false });
      const askedAt = Date.now();
      const changes = await connection.ask('scan', isTold ? [] : [{ settings, isFirst: known === null }]);
      mirror.apply(changes);
      connection.memory.noteClock(changes.now, askedAt);
      // If its clock has jumped, all that was dated by the old offset is asked for again.
      if (changes.hasMore || connection.memory.clock !== clock) continue;
      this.latest = { scan: mirror.scan(), summary: mirror.summary, at: Date.now() };
      return;
    }
    throw new LinkError('garbage');
  }

  private probeSettings(): ProbeSettings {
    const { now = 0, horizon = 0, missionEndsAt = null } = this.request ?? {};
    return {
      ...this.settings(),
      // Rounded, so that it need not be sent again for an hour.
      lookBackMs: Math.ceil((now - horizon) / HOUR) * HOUR,
      missionEndsAt: missionEndsAt && this.connection.there(missionEndsAt),
      follows: this.onChange !== undefined,
      endedDomains: this.connection.memory.endedDomains,
    };
  }

  /** What was last seen. Nothing may be done to those sessions. */
  private staleScan(): SessionScan {
    const { scan = NO_SCAN } = this.latest ?? {};
    const sessions = scan.sessions.map((session) => ({ ...session, isOutOfReach: true }));
    return { ...scan, sessions, isPartial: true, needsRescan: false, problems: [] };
  }

  /** The sessions of a share that hangs age from what was last seen of them, and so page. */
  private scanOfShare(): SessionScan {
    if (this.isUp && this.latest) return this.latest.scan;
    const folders = this.settings().roots?.map(({ path }) => path) ?? [];
    const cause = this.error?.message ?? TROUBLES.silent.text;
    const text = `Transcripts in ${folders.join(', ')} cannot be read: ${cause}`;
    return { ...this.staleScan(), problems: [{ about: 'transcripts', text, disabling: true }] };
  }

  private scanOfHost(): SessionScan {
    const { hostId, latest, error } = this;
    const trouble = error && (error instanceof LinkError ? TROUBLES[error.trouble] : TROUBLES.ended);
    const link: HostStatus = {
      hostId,
      state: error ? 'lost' : this.isUp ? 'up' : 'connecting',
      trouble: trouble?.text ?? null,
      cure: trouble?.cure ?? null,
      agentNames: latest?.scan.problems.some(({ disabling }) => disabling) ? [] : (latest?.scan.agentNames ?? []),
      areHooksInstalled: latest?.summary?.areHooksInstalled ?? false,
      hasOwnWatchdog: this.hasOwnWatchdog,
      greets: this.connection.hello?.greets ?? false,
    };
    if (!error) return { ...(this.isUp && latest ? latest.scan : this.staleScan()), link };
    // The state remembers the mission's runs. Any others must not join a later mission from an old scan.
    const text = `${hostId} is not watched, as ${errorText(error)}`;
    return { ...NO_SCAN, link, problems: [{ hostId, text, disabling: true }] };
  }
}

/** For a page, which must not quote what another machine has printed. */
function wordsOf(error: unknown): string {
  return error instanceof LinkError
    ? `the link to its machine is lost, as ${TROUBLES[error.trouble].text}`
    : errorText(error);
}
