import fs from 'node:fs';
import os from 'node:os';
import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { openPipe, type Pipe } from './pipe.ts';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const;
/** A terminal sends these to the command itself, and a second one would mean "quit at once" to many. */
const FROM_KEYBOARD = ['SIGINT', 'SIGQUIT'];
const CTRL_C_EXIT_CODES = [130, 0xc000013a];
/** How long a command may take to clean up, and still have ended by Ctrl-C. */
const CLEAN_UP_TIME = 60_000;

type Output = typeof process.stdout | typeof process.stderr;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  isByCtrlC: boolean;
}

export interface Foreground {
  pid: number;
  lastOutputAt(): number | null;
  exited: Promise<Exit>;
  /** All of its output has been passed on. */
  closed: Promise<unknown>;
}

/** Runs a program in our place: it has our input, output and signals. Throws if it cannot be started. */
export async function startInForeground(
  program: string,
  args: string[],
  env: Record<string, string>,
): Promise<Foreground> {
  // A terminal or a file tells by its mtime when it was written to. Only a pipe has to pass through us.
  const { stdout, stderr } = process;
  const inherited = [stdout, stderr].filter(({ isTTY, fd }) => isTTY || fs.fstatSync(fd).isFile());
  const outPipe = inherited.includes(stdout) ? null : openPipe();
  // After `2>&1` both take one pipe, which keeps their order.
  const errPipe = inherited.includes(stderr) ? null : isSameFile(1, 2) ? outPipe : openPipe();
  // execa's types allow only the lowest descriptors, though it takes any.
  const stdioFor = (stream: Output, pipe: Pipe | null): 'inherit' | 'pipe' | 3 =>
    inherited.includes(stream) ? 'inherit' : ((pipe?.writeFd as 3 | undefined) ?? 'pipe');
  const child = execa(program, args, {
    reject: false,
    buffer: false,
    cleanup: false,
    windowsHide: false,
    forceKillAfterDelay: false,
    stdio: ['inherit', stdioFor(stdout, outPipe), stdioFor(stderr, errPipe)],
    env: { ...env, ELECTRON_RUN_AS_NODE: undefined },
  });
  for (const pipe of new Set([outPipe, errPipe])) if (pipe) fs.closeSync(pipe.writeFd);
  if (child.pid === undefined) throw new Error(`${program} cannot be started (${(await child).code})`);

  let pipedAt = 0;
  const drained: Promise<unknown>[] = [];
  function relay(from: Readable, to: Output): void {
    drained.push(new Promise((resolve) => from.once('close', resolve)));
    from.on('data', () => {
      pipedAt = Date.now();
    });
    from.pipe(to, { end: false });
    to.on('error', () => from.destroy());
  }
  const [outReader, errReader] = [outPipe?.reader ?? child.stdout, errPipe?.reader ?? child.stderr];
  if (outReader) relay(outReader, stdout);
  if (errReader && errReader !== outReader) relay(errReader, stderr);

  let interruptedAt = -Infinity;
  const hasKeyboard = process.stdin.isTTY || stdout.isTTY || stderr.isTTY;
  const passOn = (signal: NodeJS.Signals): void => {
    if (signal === 'SIGINT') interruptedAt = Date.now();
    if (!hasKeyboard || !FROM_KEYBOARD.includes(signal)) child.kill(signal);
  };
  for (const signal of PASSED_ON) process.on(signal, passOn);

  const exited = new Promise<Exit>((resolve) =>
    child.once('exit', (code, signal) => {
      const isByCtrlC =
        signal === 'SIGINT' || CTRL_C_EXIT_CODES.includes(code ?? 0) || Date.now() - interruptedAt < CLEAN_UP_TIME;
      resolve({ code, signal, isByCtrlC });
    }),
  );
  const lastOutputAt = (): number | null =>
    Math.max(pipedAt, ...inherited.map(({ fd }) => Math.round(fs.fstatSync(fd).mtimeMs))) || null;
  return { pid: child.pid, lastOutputAt, exited, closed: Promise.all([child, ...drained]) };
}

function isSameFile(fd: number, other: number): boolean {
  const [a, b] = [fs.fstatSync(fd, { bigint: true }), fs.fstatSync(other, { bigint: true })];
  return a.ino === b.ino && a.dev === b.dev;
}

/** Ends this process as the command ended, so that a shell's loop above us stops at Ctrl-C too. */
export function endLike({ code, signal }: Exit): void {
  for (const passed of PASSED_ON) process.removeAllListeners(passed);
  process.exitCode = code ?? 128 + (signal ? os.constants.signals[signal] : 0);
  if (signal && signal !== 'SIGUSR1') process.once('exit', () => process.kill(process.pid, signal));
}
