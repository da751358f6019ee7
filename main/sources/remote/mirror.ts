import * as z from 'zod';
import { countText } from '../../base/text.ts';
import { mapDeadlines } from '../../core/model/deadlines.ts';
import type { SessionFacts } from '../../core/session/facts.ts';
import { onHost, THIS_HOST } from '../../core/session/host.ts';
import type { SessionScan } from '../source.ts';
import { sessionSchema } from './facts-schema.ts';
import type { HostClock } from './host-clock.ts';
import { LinkError } from './link-errors.ts';
import type { ScanChanges, ScanSummary } from './protocol.ts';

/** For all of one host's sessions, as JSON. */
const MOST = { sessions: 20_000, characters: 128 * 1024 * 1024 };

/** Our copy of what a probe has found, with its ids and paths made unique among all hosts. */
export class Mirror {
  summary: ScanSummary | null = null;
  /** Null for one that was sent in a form that cannot be read. */
  private readonly sessions = new Map<string, { facts: SessionFacts | null; size: number }>();
  private size = 0;

  /** `clock` is what its times are converted by. */
  constructor(
    private readonly source: string,
    private readonly hostId: string,
    readonly clock: HostClock,
  ) {}

  /** Throws if the host has sent more than any has. */
  apply({ sessions = [], gone = [], summary }: ScanChanges): void {
    this.summary = summary ?? this.summary;
    for (const id of gone) this.remove(id);
    for (const sent of sessions) {
      const id = String((sent as SessionFacts | null)?.id).slice(0, 300);
      const size = JSON.stringify(sent).length;
      this.remove(id);
      this.size += size;
      if (this.size > MOST.characters || this.sessions.size >= MOST.sessions) throw new LinkError('garbage');
      this.sessions.set(id, { facts: this.place(sent), size });
    }
  }

  scan(): SessionScan {
    const { hostId, summary } = this;
    if (!summary) throw new LinkError('garbage');
    const sessions = [...this.sessions.values()].flatMap(({ facts }) => facts ?? []);
    const unread = this.sessions.size - sessions.length;
    const problems = [
      ...summary.problems,
      ...(unread > 0 ? [{ text: `${countText(unread, 'session')} cannot be read` }] : []),
    ];
    const { agentNames, liveProcesses, needsRescan } = summary;
    const scan = { sessions, agentNames, liveProcesses, needsRescan, isPartial: summary.isPartial || unread > 0 };
    // The commands of this machine are known without the probe of a share.
    if (hostId === THIS_HOST) return { ...scan, problems, commands: [], doneReports: [] };
    const named = (id: string): string => onHost(hostId, id);
    return {
      ...scan,
      problems: problems.map((problem) => ({
        ...problem,
        about: undefined,
        hostId,
        text: `On ${hostId}: ${problem.text}`,
      })),
      doneReports: summary.doneReports.map(({ id, at }) => ({ id: named(id), at })),
      commands: summary.commands.map((command) => ({
        ...command,
        id: named(command.id),
        lineId: named(command.lineId),
        hostId,
        host: hostId,
        sessions: command.sessions.map(named),
        strangers: command.strangers.map(named),
      })),
    };
  }

  private remove(id: string): void {
    this.size -= this.sessions.get(id)?.size ?? 0;
    this.sessions.delete(id);
  }

  private place(sent: unknown): SessionFacts | null {
    // This stops at the first mistake, where parsing would describe millions.
    if (!z.validate(sessionSchema, sent)) return null;
    const checked = sessionSchema.parse(sent);
    const { source, hostId } = this;
    const named = (id: string): string => onHost(hostId, id);
    const { activity, client, files, ...rest } = mapDeadlines(sessionSchema, checked, this.clock.here);
    return {
      ...rest,
      id: named(rest.id),
      source,
      hostId,
      host: hostId || rest.host,
      activity: { ...activity, continuedIn: activity.continuedIn && named(activity.continuedIn) },
      client: client && { ...client, startedBy: client.startedBy && named(client.startedBy) },
      files: files?.map((file) => ({ ...file, path: named(file.path) })),
    };
  }
}
