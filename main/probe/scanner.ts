import type { Root } from '../agents/agent.ts';
import { AGENTS, rootsOf } from '../agents/kinds.ts';
import { fingerprint } from '../base/fingerprint.ts';
import { ConfigFile } from '../config/loading.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import { areHooksInstalled } from '../setup/hooks.ts';
import { type FileSettings, FileSource } from '../sources/files/file-source.ts';
import {
  LONGEST_MESSAGE,
  type ProbeMethods,
  type ProbeSettings,
  type ScanChanges,
  type ScanSummary,
} from '../sources/remote/protocol.ts';
import type { FolderReader } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import { secretVariables } from '../storage/secrets.ts';
import { hasOwnWatchdog, shareMissionWithHooks } from './upkeep.ts';

const REPLY_SIZE = LONGEST_MESSAGE / 4;
const MOST_PROBLEMS = 10;

/** Scans this machine's sessions, and tells what has changed since it last did. */
export class Scanner {
  private readonly config: ConfigFile;
  private started: { source: FileSource; settings: ProbeSettings } | null = null;
  /** A fingerprint of each session as it was sent. */
  private readonly sent = new Map<string, string>();
  private sentSummary = '';
  private unsent: SessionFacts[] = [];
  private isGuest = false;
  private mayAnnounce = false;

  constructor(
    private readonly places: Places,
    private readonly folders: FolderReader,
    private readonly onChange: () => void,
  ) {
    this.config = new ConfigFile(places);
  }

  get source(): FileSource {
    return this.running.source;
  }

  async scan(news?: Parameters<ProbeMethods['scan']>[0]): Promise<ScanChanges> {
    if (news) this.adopt(news.settings, news.isFirst);
    const changes = this.unsent.length > 0 ? {} : await this.findChanges();
    const sessions = this.takeUnsent();
    return {
      now: Date.now(),
      ...changes,
      ...(sessions.length > 0 && { sessions }),
      ...(this.unsent.length > 0 && { hasMore: true }),
    };
  }

  private get running(): NonNullable<Scanner['started']> {
    if (!this.started) throw new Error('its sessions have not been scanned yet');
    return this.started;
  }

  private adopt(settings: ProbeSettings, isFirst: boolean): void {
    const announce = (): void => {
      if (this.mayAnnounce) this.onChange();
      this.mayAnnounce = false;
    };
    const source =
      this.started?.source ??
      new FileSource(this.places, () => this.fileSettings(), this.folders, settings.follows ? announce : undefined);
    this.started = { source, settings };
    if (!isFirst) return;
    this.sent.clear();
    this.sentSummary = '';
    this.unsent = [];
  }

  private async findChanges(): Promise<Pick<ScanChanges, 'gone' | 'summary'>> {
    const { places } = this;
    const { source, settings } = this.running;
    const { lookBackMs, missionEndsAt } = settings;
    // The probe of a share runs on the watchdog's own machine.
    const isAway = settings.roots === undefined;
    this.isGuest = !isAway || hasOwnWatchdog(places);
    const troubles = isAway ? shareMissionWithHooks(places, settings) : [];
    this.mayAnnounce = true;
    const now = Date.now();
    const { sessions, ...scan } = await source.scan({ now, horizon: now - lookBackMs, missionEndsAt });

    this.unsent = sessions;
    const present = new Set(sessions.map(({ id }) => id));
    const gone = [...this.sent.keys()].filter((id) => !present.has(id));
    for (const id of gone) this.sent.delete(id);
    const summary: ScanSummary = {
      ...scan,
      problems: [...troubles, ...scan.problems].slice(0, MOST_PROBLEMS),
      areHooksInstalled: areHooksInstalled(places),
      hasOwnWatchdog: isAway && this.isGuest,
    };
    const isNew = JSON.stringify(summary) !== this.sentSummary;
    this.sentSummary = JSON.stringify(summary);
    return { ...(gone.length > 0 && { gone }), ...(isNew && { summary }) };
  }

  /** The sessions that have changed, as far as they fit into one reply. */
  private takeUnsent(): SessionFacts[] {
    const changed: SessionFacts[] = [];
    let [size, taken] = [0, 0];
    for (const session of this.unsent) {
      if (size >= REPLY_SIZE) break;
      taken += 1;
      const text = JSON.stringify(session);
      const digest = fingerprint(text);
      if (this.sent.get(session.id) === digest) continue;
      this.sent.set(session.id, digest);
      changed.push(session);
      size += text.length;
    }
    this.unsent = this.unsent.slice(taken);
    return changed;
  }

  private fileSettings(): FileSettings {
    const { written } = this.config.read({ checksRoots: false });
    const { asksAgents } = this.running.settings;
    return { roots: this.roots(), secrets: secretVariables(written), asksAgents, isGuest: this.isGuest };
  }

  /** The usual folders, or those that a config on this machine names. */
  private roots(): Root[] {
    const { places } = this;
    const { roots, agentIds, endedDomains } = this.running.settings;
    if (roots)
      return roots.flatMap(({ path, agentId }) =>
        AGENTS.filter(({ id }) => id === agentId).map((agent) => ({ path, agent, places })),
      );
    const { projectsPath, agents: own } = this.config.read({ checksRoots: false }).settings;
    const agents = Object.fromEntries(AGENTS.map(({ id }) => [id, { ...own[id], enabled: agentIds.includes(id) }]));
    return rootsOf({ projectsPath, agents }, places).map((root) => ({ ...root, endedDomains }));
  }
}
