import { type FoundSession, locationOf } from './assemble.ts';
import { claudeReader } from './claude/reader.ts';
import type { AgentReader } from './reader.ts';

/** The first to claim a path reads it. Claude Code's folder can have any name, so its reader claims all and goes last. */
const READERS: AgentReader[] = [claudeReader];

/** The reader of a root, or of anything under it. */
export function readerFor(location: string, readers = READERS): AgentReader {
  return readers.find((reader) => reader.claims(location)) ?? claudeReader;
}

export function readerOf(session: FoundSession): AgentReader {
  return readerFor(locationOf(session));
}
