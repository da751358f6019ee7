import { errorText } from '../../base/text.ts';
import { mapDeadlines } from '../../core/model/deadlines.ts';
import { onHost, splitHost } from '../../core/session/host.ts';
import { type FolderReader, NoAnswer, type Period, type UsageCursor } from '../source.ts';
import type { Connection } from './connection.ts';
import { LinkError } from './link-errors.ts';
import type { Arguments, Reply } from './protocol.ts';
import { cursorSchema } from './replies.ts';

type Rename = (path: string) => string;

/** Reads files through a probe. What a pass reads waits only briefly. The report's reads run beside the loop. */
export function remoteFolders(connection: Connection): FolderReader {
  const named: Rename = (path) => onHost(connection.hostId, path);
  const own: Rename = (path) => splitHost(path).own;
  const periodThere = (period: Period): Period => connection.memory.clock.periodThere(period);
  const read = <Name extends 'plan' | 'spec'>(kind: Name, file: string): Promise<Reply<Name>> =>
    connection.briefly(connection.ask(kind, [own(file)] as Arguments<Name>)).catch((error) => {
      if (error instanceof LinkError) throw new NoAnswer(`The ${kind} ${file} cannot be read: ${errorText(error)}`);
      throw new Error(errorText(error).replace(own(file), file));
    });
  return {
    repository: (folder) => connection.briefly(connection.ask('repository', [own(folder)])),
    async project(folder) {
      const { real, worktrees } = await connection.briefly(connection.ask('project', [own(folder)]));
      return { real: named(real), worktrees: worktrees.map(named) };
    },
    plan: async (file) => (await read('plan', file)).map((copy) => ({ ...copy, folder: named(copy.folder) })),
    spec: (file) => read('spec', file),
    async usage(requests, period) {
      const sent = requests.map(({ agentIds, cursor }) => ({
        agentIds: withKeys(agentIds, own),
        cursor: mapDeadlines(cursorSchema, withPaths(cursor, own), connection.memory.clock.there),
      }));
      const reads = await connection.ask('usage', [sent, periodThere(period)]);
      return reads.map(
        (read) =>
          read && {
            replies: read.replies.map((reply) => ({ ...reply, key: named(reply.key) })),
            cursor: withPaths(read.cursor, named),
          },
      );
    },
    async checkouts(folders, period) {
      const found = await connection.ask('checkouts', [folders.map(own), periodThere(period)]);
      return found.map((checkout) => ({ ...checkout, id: named(checkout.id), folders: checkout.folders.map(named) }));
    },
  };
}

function withPaths(cursor: UsageCursor, rename: Rename): UsageCursor {
  return { ...cursor, transcripts: withKeys(cursor.transcripts, rename), folders: cursor.folders.map(rename) };
}

function withKeys<Value>(record: Record<string, Value>, rename: Rename): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([path, value]) => [rename(path), value]));
}
