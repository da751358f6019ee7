import { emptyActivity } from '../core/activity.ts';
import type { SessionFacts } from '../core/session.ts';
import { plainLine } from '../core/text.ts';
import { latest, MINUTE } from '../core/time.ts';
import type { RegisteredClient } from './registry.ts';
import type { Transcript } from './transcript.ts';

/** A session's facts, with what is needed to look closer or to act on it. */
export interface FoundSession extends SessionFacts {
  client: RegisteredClient | null;
  transcriptPath: string | null;
  outputPath: string | null;
  /** These two are known from the hooks. */
  tmuxSocket?: string | undefined;
  hasRewakeHook?: boolean;
}

/** A path at or under the session's root. */
export function locationOf({ transcriptPath, client }: FoundSession): string {
  return transcriptPath ?? client?.root ?? '';
}

/** Joins transcripts, subagents' files and registry entries into sessions: those alive, or written to since `horizon`. */
export function assembleSessions(
  transcripts: Iterable<Transcript>,
  clients: Map<string, RegisteredClient>,
  { horizon, now }: { horizon: number; now: number },
): FoundSession[] {
  const filesById = new Map<string, Transcript[]>([...clients.keys()].map((id) => [id, []]));
  for (const transcript of transcripts) {
    const id = transcript.sessionId;
    if (id !== null && transcript.modifiedAt > 0) filesById.set(id, [...(filesById.get(id) ?? []), transcript]);
  }

  return [...filesById].flatMap(([id, files]) => {
    const registered = clients.get(id);
    const writtenAt = latest(registered?.statusAt, ...files.map(({ modifiedAt }) => modifiedAt)) ?? 0;
    if (writtenAt < horizon && registered?.liveness !== 'alive') return [];

    // A session resumed from another folder has a file in each.
    const [main] = files.filter(({ isSubagent }) => !isSubagent).sort((a, b) => b.modifiedAt - a.modifiedAt);
    const activity = main?.activity ?? emptyActivity();
    const client = registered ? withoutFuture(registered, activity.lastEventAt ?? 0, now) : null;
    const title = main?.main.digest.title ?? client?.title;
    return {
      id,
      cwd: client?.cwd || ((main ?? files[0])?.cwd ?? ''),
      title: title ? plainLine(title, 120) : null,
      startedAt: client?.startedAt || (main?.main.startedAt ?? null),
      activity,
      subagents: files.flatMap(({ subagents }) => subagents),
      client,
      dialog: null,
      outputAt: main?.output?.at ?? null,
      outputPath: main?.output?.path ?? null,
      transcriptPath: main?.path ?? null,
    };
  });
}

/** After the clock is set back, a status from "the future" would outrank every record, and put off every page. */
function withoutFuture(client: RegisteredClient, lastEventAt: number, now: number): RegisteredClient {
  const believed = (time: number, otherwise: number): number => (time > now + MINUTE ? otherwise : time);
  return { ...client, statusAt: believed(client.statusAt, lastEventAt), startedAt: believed(client.startedAt, 0) };
}
