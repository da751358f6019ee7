import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { errorText } from '../core/text.ts';
import { thisInstallation } from '../setup/installation.ts';
import { describeFailure, run, succeeded } from '../system/run.ts';

const DOWNLOAD_LIMIT_MS = 5 * 60_000;

/** Runs the tray app until it quits. Returns why it could not run, or stopped running, so that the terminal can watch. */
export async function runTray(args: string[]): Promise<string | null> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return 'There is no display';
  const electron = await findElectron();
  if ('missing' in electron) return electron.missing;

  // Chromium's sandbox cannot run as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const app = spawn(electron.program, [...flags, ...electron.app, ...args], { stdio: 'inherit', env });
  let isStopping = false;
  const forward = (signal: NodeJS.Signals): void => {
    isStopping = app.kill(signal);
  };
  process.on('SIGINT', forward).on('SIGTERM', forward);
  const ending = await new Promise<string | null>((resolve) => {
    app.on('error', (error) => resolve(`Electron could not be started: ${errorText(error)}`));
    app.on('exit', (code, signal) =>
      resolve(code === 0 || isStopping ? null : `The tray app ended with ${signal ?? `exit ${code}`}`),
    );
  });
  process.off('SIGINT', forward).off('SIGTERM', forward);
  return ending;
}

async function findElectron(): Promise<{ program: string; app: string[] } | { missing: string }> {
  const { runtime, isElectron, dist } = thisInstallation();
  const root = path.dirname(dist);
  if (isElectron) return { program: runtime, app: root.endsWith('.asar') ? [] : [root] };

  let module: string;
  try {
    module = createRequire(path.join(dist, 'cli.cjs')).resolve('electron');
  } catch {
    return { missing: 'The electron package is not installed' };
  }
  // The package downloads its binary when first asked. In a child, a failure or a hang cannot take us down with it.
  const script = 'console.log("\\n" + require(process.argv[1]))';
  const result = await run([runtime, '-e', script, module], { timeoutMs: DOWNLOAD_LIMIT_MS });
  const program = succeeded(result) ? result.stdout.split('\n').at(-1) : undefined;
  if (program && fs.existsSync(program)) return { program, app: [root] };
  const cause = result.ended === 'exit' ? 'it is missing, and could not be downloaded' : describeFailure(result);
  return { missing: `Electron's binary is not available: ${cause}` };
}
