import { sendNote } from '../../actions/messages.ts';
import { findWay } from '../../actions/nudge.ts';
import { performRemedy } from '../../actions/perform.ts';
import { latestOutput } from '../../actions/stop.ts';
import { followMission } from '../../actions/stop-run.ts';
import { type Target, targetOf } from '../../actions/target.ts';
import type { Agent } from '../../agents/agent.ts';
import { agentAt, agentOf } from '../../agents/kinds.ts';
import type { Config } from '../../config/loading.ts';
import type { Result } from '../../core/model/inputs.ts';
import { expiryOf } from '../../core/model/mission-plan.ts';
import type { ProcessToCheck } from '../../core/runs/runs.ts';
import type { RunningItem } from '../../core/session/findings.ts';
import { CommandFiles } from '../../storage/commands.ts';
import { MarkerFile } from '../../storage/marker.ts';
import { judgeFolder, type Places } from '../../storage/places.ts';
import { secretVariables } from '../../storage/secrets.ts';
import { statOrNull } from '../../system/files.ts';
import type {
  CommandOutput,
  Conversation,
  Route,
  ScanRequest,
  SessionAction,
  SessionScan,
  SessionSource,
} from '../source.ts';
import { type FoundSession, factsOf } from './assemble.ts';
import { livenessOf } from './clients.ts';
import { findCommands, readCommands } from './commands.ts';
import { readConversation } from './conversation.ts';
import { FileUsage } from './file-usage.ts';
import { HookEvents } from './hook-events.ts';
import { keepLaunchFolder } from './launch.ts';
import { ReportsWatch } from './reports-watch.ts';
import { SessionTracker } from './tracker.ts';
import { identify } from './transcript.ts';

/** The sessions whose transcripts are files that this machine can read, with what our hooks and wrappers report. */
export class FileSource extends FileUsage implements SessionSource {
  private readonly tracker: SessionTracker;
  private readonly hookEvents: HookEvents;
  private readonly commandFiles: CommandFiles;
  private readonly reportsWatch: ReportsWatch | undefined;
  private readonly ignoredFolder: string;
  private readonly opened = new Map<string, { agent: Agent; transcriptPath: string }>();
  private sessions: FoundSession[] = [];

  constructor(
    private readonly places: Places,
    private readonly config: () => Config,
    onChange?: () => void,
  ) {
    super();
    this.tracker = new SessionTracker(onChange);
    this.hookEvents = new HookEvents(places);
    this.commandFiles = new CommandFiles(places);
    this.reportsWatch = onChange && new ReportsWatch(places.home, onChange);
    this.ignoredFolder = judgeFolder(places);
  }

  async scan({ now, horizon, isArmed }: ScanRequest): Promise<SessionScan> {
    const { ignoredFolder } = this;
    const { roots } = this.config();
    for (const root of roots) keepLaunchFolder(root, isArmed);
    followMission(this.places.home, isArmed, () => this.missionEndsAt());
    const scan = await this.tracker.scan({ roots, horizon, ignoredFolder, isArmed }, now);
    this.reportsWatch?.renew();
    this.sessions = this.hookEvents.applyTo(scan.sessions, Math.max(now, Date.now()));
    return {
      commands: findCommands(readCommands(this.commandFiles, Date.now()), horizon),
      ...scan,
      sessions: this.sessions.map(factsOf),
    };
  }

  async deadProcesses(processes: ProcessToCheck[]): Promise<string[]> {
    return processes.filter((one) => livenessOf(one, []) === 'dead').map(({ key }) => key);
  }

  forget(sessionIds: string[]): void {
    this.tracker.forget(sessionIds);
  }

  async conversation(sessionId: string, turns: number): Promise<Conversation | null> {
    const found = this.transcriptOf(sessionId);
    return found?.transcriptPath ? readConversation(found.transcriptPath, found.agent, turns) : null;
  }

  async output(sessionId: string, item: RunningItem): Promise<CommandOutput> {
    const target = this.target(sessionId);
    return target ? latestOutput(target, item) : { text: '', at: null, isShared: false };
  }

  async route(sessionId: string, areHooksInstalled: boolean): Promise<Route> {
    const target = this.target(sessionId);
    if (!target) return { way: null, detail: 'its session cannot be seen' };
    const { hasRewakeHook, client, nudgesLeft } = target.session;
    // A project may have hooks of its own, and another machine does not have ours.
    const hasHooks = hasRewakeHook !== undefined || (areHooksInstalled && client?.liveness !== 'unknown');
    return findWay(target, hasHooks && nudgesLeft !== 0);
  }

  async perform(action: SessionAction): Promise<Result[]> {
    const { places } = this;
    const { sessionId } = action;
    if (action.type !== 'note') {
      const secrets = secretVariables(this.config().written);
      return performRemedy(places, this.target(sessionId), action, { secrets, missionEndsAt: this.missionEndsAt() });
    }
    const found = this.transcriptOf(sessionId);
    if (found) await sendNote(places.home, { sessionId, ...found }, action.text);
    return [];
  }

  async openTranscript(file: string): Promise<string | null> {
    const followed = this.sessions.find(({ transcriptPath }) => transcriptPath === file);
    const agent = followed ? agentOf(followed) : agentAt(file, this.places);
    const identity = statOrNull(file)?.isFile() ? identify(file, agent) : null;
    if (identity) this.opened.set(identity.id, { agent, transcriptPath: file });
    return identity?.id ?? null;
  }

  close(): void {
    this.tracker.close();
    this.reportsWatch?.close();
  }

  private missionEndsAt(): number | null {
    const { markerPath, settings } = this.config();
    const { marker } = new MarkerFile(this.places).read(markerPath);
    const endsAt = marker ? expiryOf(marker, settings) : 0;
    return endsAt > Date.now() ? endsAt : null;
  }

  private target(sessionId: string): Target | undefined {
    const session = this.sessions.find(({ id }) => id === sessionId);
    return session && targetOf(session);
  }

  private transcriptOf(sessionId: string): { agent: Agent; transcriptPath: string | null } | undefined {
    const session = this.sessions.find(({ id, isOutOfReach }) => id === sessionId && !isOutOfReach);
    return (
      this.opened.get(sessionId) ?? (session && { agent: agentOf(session), transcriptPath: session.transcriptPath })
    );
  }
}
