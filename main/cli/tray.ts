import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { finished } from 'node:stream/promises';
import { errorText } from '../base/text.ts';
import { DISPLAY_FLAG, linuxDisplay } from '../system/display.ts';
import { findElectron } from './electron/binary.ts';
import { sandboxAdvice } from './electron/sandbox.ts';
import { NonBlockingWriter } from './non-blocking-writer.ts';
import { printable } from './output.ts';

const LAST_WORDS_LENGTH = 8192;
/** Programs that the app started may keep its output open long after it has gone. */
const LAST_WORDS_WAIT_MS = 1000;

interface Crash {
  ending: string;
  /** The end of what the app wrote to stderr. */
  lastWords: string;
}

const terminal = new NonBlockingWriter(process.stderr.fd);
const tell = (line: string): void => terminal.print(printable(line));

/** Runs the tray app until it quits. If it cannot run, or stops running, the terminal takes its place. */
export async function runTrayOr(args: string[], inTerminal: () => Promise<void>): Promise<void> {
  const why = await runTray(args);
  if (why === null) return;
  tell(`${why}, so this terminal is used instead of the tray.`);
  await inTerminal();
}

/** Returns why it could not run, or stopped running. */
async function runTray(args: string[]): Promise<string | null> {
  // Chromium's sandbox cannot run as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  if (process.platform === 'linux') {
    const display = linuxDisplay(process.env);
    if (!display) return 'There is no display';
    flags.push(`${DISPLAY_FLAG}=${display}`);
  }
  const electron = await findElectron(tell);
  if ('missing' in electron) return electron.missing;

  try {
    const crash = await runApp(electron.program, [...flags, ...electron.app, ...args]);
    if (!crash) return null;
    const advice = sandboxAdvice(crash.lastWords, electron.program);
    if (!advice) return `The tray app ended with ${crash.ending}`;
    for (const line of advice) tell(line);
    return 'The tray app does not run without a sandbox';
  } catch (error) {
    return `Electron could not be started: ${errorText(error)}`;
  }
}

/** Returns null if the app quit, or was told to. */
async function runApp(program: string, args: string[]): Promise<Crash | null> {
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const app = spawn(program, args, { stdio: ['inherit', 'inherit', 'pipe'], env });
  let lastWords = '';
  app.stderr.setEncoding('utf8').on('data', (text: string) => {
    terminal.print(text);
    lastWords = (lastWords + text).slice(-LAST_WORDS_LENGTH);
  });
  let isStopping = false;
  const forward = (signal: NodeJS.Signals): void => {
    isStopping = app.kill(signal);
  };
  process.on('SIGINT', forward).on('SIGTERM', forward);
  try {
    const [code, signal] = await once(app, 'exit');
    if (code === 0 || isStopping) return null;
    await finished(app.stderr, { signal: AbortSignal.timeout(LAST_WORDS_WAIT_MS) }).catch(() => {});
    return { ending: signal ?? `exit ${code}`, lastWords };
  } finally {
    process.off('SIGINT', forward).off('SIGTERM', forward);
    app.stderr.destroy();
  }
}
