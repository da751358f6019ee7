import { split } from 'shlex';

const SHELL_FLAG = / -l?c$/;

/**
 * Whether a process runs exactly this command, for a client that starts it as `bash -c <command>`. A simple command
 * replaces its shell, and a script then shows behind its interpreter: `./migrate.sh` is `/bin/sh ./migrate.sh`.
 */
export function runsPlainCommand(commandLine: string, command: string): boolean {
  const script = ` ${command.trim()}`;
  if (commandLine.endsWith(script) && SHELL_FLAG.test(commandLine.slice(0, -script.length))) return true;
  try {
    const [program = '', ...args] = split(command);
    const words = [program, ...args].join(' ');
    const interpreted = commandLine.slice(commandLine.indexOf(' ') + 1);
    return commandLine === words || (program.includes('/') && interpreted === words);
  } catch {
    return false;
  }
}
