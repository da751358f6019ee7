/** A command that `session-watchdog run` started. */
export interface WrappedCommand {
  id: string;
  /** The program's name. Its arguments may hold a prompt or a secret, and are not kept. */
  name: string;
  /** Equal for the same command line in the same folder. */
  lineId: string;
  cwd: string;
  hostId: string;
  host: string;
  pid: number;
  startedAt: number;
  outputAt: number | null;
  /** The latest sessions whose clients were seen to descend from it, and those that were seen not to. */
  sessions: string[];
  strangers: string[];
  /** It has exited, and processes that it started live on. */
  hasLeftovers?: boolean;
  /** With neither a code nor a signal, it died with its wrapper or, if `isUnknown`, went on after that and ended unseen. */
  exit: { at: number; code: number | null; signal: string | null; isByCtrlC: boolean; isUnknown?: boolean } | null;
}

export function hasFailed({ exit }: WrappedCommand): boolean {
  return exit !== null && exit.code !== 0 && !exit.isByCtrlC && !exit.isUnknown;
}
