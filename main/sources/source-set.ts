import { groupBy } from '../base/lists.ts';
import { errorText } from '../base/text.ts';
import type { ProcessToCheck } from '../core/runs/runs.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import { splitHost } from '../core/session/host.ts';
import type { FolderReader, HostStatus, ScanRequest, SessionScan, SessionSource } from './source.ts';

/** The id of the source that reads this machine's transcript files. */
export const FILE_SOURCE = 'files';

/** How to make each source that the settings ask for, by its id. It is made anew when its `settings` change. */
export type SourceFactories = Record<string, { create(): SessionSource; settings?: unknown }>;

export interface MergedScan extends Omit<SessionScan, 'isPartial' | 'link'> {
  partialHosts: string[];
  links: HostStatus[];
}

interface SourceEntry {
  id: string;
  settings: string;
  source: SessionSource;
  lastScan: SessionScan;
}

export const NO_SCAN: SessionScan = {
  sessions: [],
  commands: [],
  doneReports: [],
  agentNames: [],
  liveProcesses: 0,
  isPartial: true,
  needsRescan: false,
  problems: [],
};

/** Merges several sources. One that fails is named as a problem, and the others go on. */
export class SourceSet {
  private entries: SourceEntry[] = [];

  /** Makes the sources that are new, and closes those that are no longer wanted. */
  configure(factories: SourceFactories): void {
    const before = this.entries;
    this.entries = Object.entries(factories).map(([id, factory]) => {
      const settings = JSON.stringify(factory.settings ?? null);
      const known = before.find((entry) => entry.id === id && entry.settings === settings);
      return known ?? { id, settings, source: factory.create(), lastScan: NO_SCAN };
    });
    for (const old of before) if (!this.entries.includes(old)) old.source.close();
  }

  get(id: string): SessionSource | undefined {
    return this.entries.find((entry) => entry.id === id)?.source;
  }

  /** The first source of the host that a path or a session's id names. */
  at(name: string): SessionSource | undefined {
    const { hostId } = splitHost(name);
    return this.entries.find(({ source }) => source.hostId === hostId)?.source;
  }

  async scan(request: ScanRequest): Promise<MergedScan> {
    const { entries } = this;
    const scans = await Promise.all(entries.map((entry) => this.scanOne(entry, request)));
    const isUsable = (scan: SessionScan): boolean =>
      scan.agentNames.length > 0 && !scan.problems.some(({ disabling }) => disabling);
    const problems = scans.flatMap((scan) => scan.problems);
    return {
      sessions: scans.flatMap((scan) => scan.sessions),
      commands: scans.flatMap((scan) => scan.commands).sort((a, b) => a.startedAt - b.startedAt),
      doneReports: scans.flatMap((scan) => scan.doneReports),
      agentNames: [...new Set(scans.flatMap((scan) => scan.agentNames))],
      liveProcesses: scans.reduce((sum, scan) => sum + scan.liveProcesses, 0),
      partialHosts: entries.filter((_, index) => scans[index]?.isPartial).map(({ source }) => source.hostId),
      links: scans.flatMap(({ link }) => link ?? []),
      needsRescan: scans.some((scan) => scan.needsRescan),
      problems: scans.some(isUsable) ? problems.map((problem) => ({ ...problem, disabling: false })) : problems,
    };
  }

  /** A source that cannot say proves no death. */
  async deadProcesses(processes: ProcessToCheck[]): Promise<string[]> {
    const answers = [...groupBy(processes, ({ key }) => this.at(key))].map(
      ([source, own]) => source?.deadProcesses(own).catch(() => []) ?? [],
    );
    return (await Promise.all(answers)).flat();
  }

  forget(sessions: Pick<SessionFacts, 'id' | 'source'>[]): void {
    for (const [id, own] of groupBy(sessions, ({ source }) => source)) this.get(id)?.forget(own.map(({ id }) => id));
  }

  /** Falls back on the last scan, whose sessions then age into silence, which pages. */
  private async scanOne(entry: SourceEntry, request: ScanRequest): Promise<SessionScan> {
    try {
      entry.lastScan = await entry.source.scan(request);
      return entry.lastScan;
    } catch (error) {
      const sessions = entry.lastScan.sessions.map((session) => ({ ...session, isOutOfReach: true }));
      const text = `Sessions${entry.id === FILE_SOURCE ? '' : ` of ${entry.id}`} cannot be read: ${errorText(error)}`;
      return { ...entry.lastScan, sessions, isPartial: true, problems: [{ text, disabling: true }] };
    }
  }
}

/** The reader of the host that a path names. Throws if there is no such host. */
export function foldersAt(sources: Pick<SourceSet, 'at'>, location: string): FolderReader {
  const source = sources.at(location);
  if (!source) throw new Error(`${location} cannot be read, as no host is called ${splitHost(location).hostId}`);
  return source.folders;
}
