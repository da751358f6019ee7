import { type AskContext, askAgent, askLimits, judgingClient } from '../../actions/ask-agent.ts';
import { sendNote } from '../../actions/messages.ts';
import { findWay, nudgeSession } from '../../actions/nudge.ts';
import { OUT_OF_SIGHT, performRemedy } from '../../actions/perform.ts';
import { ProviderNotes } from '../../actions/providers.ts';
import { withReach } from '../../actions/reach.ts';
import { latestOutput } from '../../actions/stop-item.ts';
import { followMission } from '../../actions/stop-run.ts';
import { type Target, targetOf } from '../../actions/target.ts';
import type { Agent, Root } from '../../agents/agent.ts';
import { AGENTS, agentAt, agentOf } from '../../agents/kinds.ts';
import { errorText } from '../../base/text.ts';
import type { ProcessToCheck } from '../../core/runs/runs.ts';
import type { RunningItem } from '../../core/session/findings.ts';
import { THIS_HOST } from '../../core/session/host.ts';
import type { LimitWindow } from '../../core/session/limits.ts';
import { CommandFiles } from '../../storage/commands.ts';
import { readDoneReports } from '../../storage/done-reports.ts';
import { judgeFolder, type Places } from '../../storage/places.ts';
import { statOrNull } from '../../system/files.ts';
import type {
  ActionResult,
  CommandOutput,
  Conversation,
  FolderReader,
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
import { HookEvents } from './hook-events.ts';
import { keepLaunchFolder } from './launch.ts';
import { ReportsWatch } from './reports-watch.ts';
import { Repositories } from './repositories.ts';
import { SessionTracker } from './tracker.ts';
import { identify } from './transcript.ts';

const NO_ROUTE: Route = { way: null, detail: OUT_OF_SIGHT };

export interface FileSettings {
  roots: Root[];
  /** The names of the variables that hold the watchdog's secrets. */
  secrets: string[];
  /** The judge is `own`. */
  asksAgents: boolean;
  /** Another process looks after our folder on this machine, so its briefings and stops are left as they are. */
  isGuest?: boolean;
}

/** The sessions in the transcripts and databases that this machine can read, with what our hooks and wrappers report. */
export class FileSource implements SessionSource {
  readonly hostId = THIS_HOST;
  private readonly tracker: SessionTracker;
  private readonly hookEvents: HookEvents;
  private readonly commandFiles: CommandFiles;
  private readonly repositories: Repositories;
  private readonly providers: ProviderNotes;
  private readonly reportsWatch: ReportsWatch | undefined;
  private readonly ignoredFolder: string;
  private readonly opened = new Map<string, { agent: Agent; transcriptPath: string }>();
  private sessions: FoundSession[] = [];
  private missionEndsAt: number | null = null;

  constructor(
    private readonly places: Places,
    private readonly settings: () => FileSettings,
    readonly folders: FolderReader,
    onChange?: () => void,
  ) {
    this.tracker = new SessionTracker(onChange);
    this.hookEvents = new HookEvents(places);
    this.commandFiles = new CommandFiles(places);
    this.repositories = new Repositories(folders, places.userHome);
    this.providers = new ProviderNotes(places);
    this.reportsWatch = onChange && new ReportsWatch(places.home, onChange);
    this.ignoredFolder = judgeFolder(places);
  }

  async scan({ now, horizon, missionEndsAt }: ScanRequest): Promise<SessionScan> {
    const { ignoredFolder } = this;
    const { roots, asksAgents, isGuest } = this.settings();
    const isArmed = missionEndsAt !== null;
    this.missionEndsAt = missionEndsAt;
    if (!isGuest) {
      for (const agent of AGENTS) keepLaunchFolder(agent, this.places, isArmed);
      followMission(this.places.home, missionEndsAt);
    }
    const scan = await this.tracker.scan({ roots, horizon, ignoredFolder, isArmed }, now);
    await this.repositories.addTo(scan.sessions);
    if (isArmed && asksAgents) await this.providers.take(scan.sessions);
    else if (!isGuest) await this.providers.discard();
    this.reportsWatch?.renew();
    const scannedAt = Math.max(now, Date.now());
    this.sessions = this.hookEvents.applyTo(scan.sessions, scannedAt).map((session) => withReach(session, scannedAt));
    return {
      commands: findCommands(readCommands(this.commandFiles, Date.now()), horizon),
      doneReports: readDoneReports(this.places.home),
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
    if (!target) return NO_ROUTE;
    const { hasRewakeHook, client, nudgesLeft } = target.session;
    // A project may have hooks of its own, and another machine does not have ours.
    const hasHooks = hasRewakeHook !== undefined || (areHooksInstalled && client?.liveness !== 'unknown');
    return findWay(target, hasHooks && nudgesLeft !== 0);
  }

  async perform(action: SessionAction): Promise<ActionResult> {
    const { places, missionEndsAt } = this;
    const { sessionId } = action;
    try {
      const target = this.target(sessionId);
      if (action.type === 'nudge') {
        const { way, detail } = target ? await nudgeSession(places.home, target, action.message) : NO_ROUTE;
        return way ? { obstacle: null, way } : { obstacle: detail };
      }
      if (action.type === 'note') await this.note(sessionId, action.text);
      else await performRemedy(places, target, action, { secrets: this.settings().secrets, missionEndsAt });
      return { obstacle: null };
    } catch (error) {
      return { obstacle: errorText(error) };
    }
  }

  askAgent(sessionId: string, prompt: string, timeoutMs: number, signal: AbortSignal): Promise<string> {
    return askAgent(this.places, sessionId, this.askContext(), { prompt, timeoutMs, signal });
  }

  askLimits(sessionId: string, timeoutMs: number): Promise<LimitWindow[]> {
    return askLimits(this.places, sessionId, this.askContext(), timeoutMs);
  }

  obstacleToAsking(sessionId: string): Promise<string | null> {
    return judgingClient(this.places, sessionId, this.askContext()).then(() => null, errorText);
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

  private async note(sessionId: string, text: string): Promise<void> {
    const found = this.transcriptOf(sessionId);
    if (found) await sendNote(this.places.home, { sessionId, ...found }, text);
  }

  private askContext(): AskContext {
    return { sessions: this.sessions, secrets: this.settings().secrets };
  }

  private target(sessionId: string): Target | undefined {
    const session = this.sessions.find(({ id }) => id === sessionId);
    return session && targetOf(session);
  }

  private transcriptOf(sessionId: string): { agent: Agent; transcriptPath: string | null } | undefined {
    const session = this.sessions.find(({ id }) => id === sessionId);
    return (
      this.opened.get(sessionId) ?? (session && { agent: agentOf(session), transcriptPath: session.transcriptPath })
    );
  }
}
