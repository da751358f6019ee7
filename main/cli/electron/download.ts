import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { plainLine } from '../../base/text.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { run } from '../../system/run.ts';
import type { Report } from './downloader.ts';

/** Nothing is watched while the download lasts, so it must end. */
const PACE = { tellEveryMs: 2 * SECOND, stallMs: 30 * SECOND, limitMs: 5 * MINUTE };

interface Download {
  /** The main file of the `electron` package. */
  module: string;
  /** The folder of our bundles. */
  dist: string;
  env: NodeJS.ProcessEnv;
  tell: (progress: string) => void;
}

/** Fetches and unpacks Electron's binary. Throws the cause if it cannot. */
export async function downloadElectron(download: Download, pace = PACE): Promise<void> {
  const { module, env, tell } = download;
  tell('Downloading Electron, which the tray needs. This happens once.');
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'session-watchdog-download-'));
  try {
    await fillCache(download, scratch, pace);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  tell('Unpacking Electron.');
  const installer = path.join(path.dirname(module), 'install.js');
  const result = await run([process.execPath, installer], { timeoutMs: pace.limitMs, env: withProxy(env) });
  if (result.ended !== 'exit') throw new Error(result.detail);
  if (result.code !== 0) throw new Error(/^\w*Error\b.*/m.exec(result.stderr)?.[0] ?? plainLine(result.stderr));
}

async function fillCache({ module, dist, env, tell }: Download, scratch: string, pace: typeof PACE): Promise<void> {
  const child = fork(path.join(dist, 'downloader.cjs'), [module, scratch], { env: withProxy(env), execArgv: [] });
  let cause: string | undefined;
  let progress = 'nothing yet';
  const giveUp = (why: string): void => {
    cause ??= why;
    child.kill('SIGKILL');
  };
  const telling = setInterval(() => tell(`Downloading Electron: ${progress}`), pace.tellEveryMs);
  const stall = setTimeout(giveUp, pace.stallMs, `nothing arrived for ${pace.stallMs / SECOND} s`);
  const limit = setTimeout(
    giveUp,
    pace.limitMs,
    `it took over ${pace.limitMs / SECOND} s; "node ${path.join(path.dirname(module), 'install.js')}" has no limit`,
  );
  child.on('message', (report: Report) => {
    if ('error' in report) return giveUp(report.error);
    progress = `${megabytes(report.received)}${report.total ? ` of ${megabytes(report.total)}` : ''} MB`;
    stall.refresh();
  });
  try {
    const [code, signal] = await once(child, 'close');
    if (cause || code !== 0) throw new Error(cause ?? `the download ended with ${signal ?? `exit ${code}`}`);
  } finally {
    for (const timer of [telling, stall, limit]) clearTimeout(timer);
  }
}

/** Makes Electron's download heed HTTPS_PROXY. */
function withProxy(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, ELECTRON_GET_USE_PROXY: '1' };
}

function megabytes(bytes: number): string {
  return (bytes / 1e6).toFixed(1);
}
