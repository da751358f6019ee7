import { split } from 'shlex';

/** The client runs a command as `bash -c "<set-up> && eval <command> [< /dev/null] && pwd -P >| <file>"`. */
const ENDING = /(?: \\?< \/dev\/null)? && pwd -P >\|? \S.*$/s;
const EVAL = / && eval /g;

/** Whether a process's command line is the client's shell running exactly this command. */
export function runsCommand(commandLine: string, command: string): boolean {
  const endingAt = commandLine.lastIndexOf(' && pwd -P >');
  if (endingAt < 0) return false;
  const tailAt = Math.max(0, endingAt - ' \\< /dev/null'.length);
  const script = commandLine.slice(0, tailAt) + commandLine.slice(tailAt).replace(ENDING, '');
  return [...script.matchAll(EVAL)].some(({ index, 0: marker }) => {
    try {
      const words = split(script.slice(index + marker.length));
      return words.length === 1 && words[0]?.trim() === command.trim();
    } catch {
      return false;
    }
  });
}
