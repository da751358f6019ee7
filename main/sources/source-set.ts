import { groupBy } from '../base/lists.ts';
import { errorText } from '../base/text.ts';
import type { ProcessToCheck } from '../core/runs/runs.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import type { ScanRequest, SessionScan, SessionSource } from './source.ts';

/** The id of the source that reads this machine's transcript files. */
export const FILE_SOURCE = 'files';

/** How to make each source that the settings ask for, by its id. */
export type SourceFactories = Record<string, () => SessionSource>;

export interface MergedScan extends Omit<SessionScan, 'isPartial'> {
  partialSources: string[];
}

interface Member {
  id: string;
  source: SessionSource;
  lastScan: SessionScan;
  /** A call has timed out and is still open. No other is made meanwhile, so a hang costs one wait. */
  isOverdue: boolean;
}

const NO_SCAN: SessionScan = {
  sessions: [],
  commands: [],
  agentNames: [],
  liveProcesses: 0,
  isPartial: true,
  needsRescan: false,
  problems: [],
};

/** Merges several sources. One that fails or hangs is named as a problem, and the others go on. */
export class SourceSet {
  private members: Member[] = [];

  /** Makes the sources that are new, and closes those that are no longer wanted. */
  configure(factories: SourceFactories): void {
    for (const { id, source } of this.members) if (!Object.hasOwn(factories, id)) source.close();
    this.members = Object.entries(factories).map(
      ([id, create]) => this.member(id) ?? { id, source: create(), lastScan: NO_SCAN, isOverdue: false },
    );
  }

  /** Undefined while it hangs, or once it has been removed. */
  get(id: string): SessionSource | undefined {
    const member = this.member(id);
    return member?.isOverdue ? undefined : member?.source;
  }

  /** The source of a transcript, by the name that a scan gave it. */
  ofTranscript(name: string): SessionSource | undefined {
    return this.get(/^([^/\\]{2,}):\/\//.exec(name)?.[1] ?? FILE_SOURCE);
  }

  async scan(request: ScanRequest): Promise<MergedScan> {
    const scans = await Promise.all(this.members.map((member) => this.scanOne(member, request)));
    const isAnyUsable = scans.some(({ problems }) => !problems.some(({ disabling }) => disabling));
    const problems = scans.flatMap((scan) => scan.problems);
    return {
      sessions: scans.flatMap((scan) => scan.sessions),
      commands: scans.flatMap((scan) => scan.commands).sort((a, b) => a.startedAt - b.startedAt),
      agentNames: [...new Set(scans.flatMap((scan) => scan.agentNames))],
      liveProcesses: scans.reduce((sum, scan) => sum + scan.liveProcesses, 0),
      partialSources: this.members.filter((_, index) => scans[index]?.isPartial).map(({ id }) => id),
      needsRescan: scans.some((scan) => scan.needsRescan),
      problems: isAnyUsable ? problems.map((problem) => ({ ...problem, disabling: false })) : problems,
    };
  }

  /** A source that cannot say proves no death. */
  async deadProcesses(processes: ProcessToCheck[]): Promise<string[]> {
    const answers = [...groupBy(processes, ({ source }) => source)].map(([id, own]) => {
      const member = this.member(id);
      return member ? this.call(member, (source) => source.deadProcesses(own)).catch(() => []) : [];
    });
    return (await Promise.all(answers)).flat();
  }

  forget(sessions: Pick<SessionFacts, 'id' | 'source'>[]): void {
    for (const [id, own] of groupBy(sessions, ({ source }) => source)) this.get(id)?.forget(own.map(({ id }) => id));
  }

  private member(id: string): Member | undefined {
    return this.members.find((member) => member.id === id);
  }

  /** Falls back on the last scan, whose sessions then age into silence, which pages. */
  private async scanOne(member: Member, request: ScanRequest): Promise<SessionScan> {
    try {
      return await this.call(member, async (source) => {
        member.lastScan = await source.scan(request);
        return member.lastScan;
      });
    } catch (error) {
      const sessions = member.lastScan.sessions.map((session) => ({ ...session, isOutOfReach: true }));
      const text = `Sessions${member.id === FILE_SOURCE ? '' : ` of ${member.id}`} cannot be read: ${errorText(error)}`;
      return { ...member.lastScan, sessions, isPartial: true, problems: [{ text, disabling: true }] };
    }
  }

  private async call<Value>(member: Member, ask: (source: SessionSource) => Promise<Value>): Promise<Value> {
    const timedOut = (): Error => new Error('it does not answer');
    if (member.isOverdue) throw timedOut();
    const { source } = member;
    if (source.timeoutMs === undefined) return ask(source);
    return new Promise((resolve, reject) => {
      const answer = ask(source);
      const timer = setTimeout(() => {
        member.isOverdue = true;
        reject(timedOut());
      }, source.timeoutMs);
      void answer.then(resolve, reject).then(() => {
        clearTimeout(timer);
        member.isOverdue = false;
      });
    });
  }
}
