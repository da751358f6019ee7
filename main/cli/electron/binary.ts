import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { errorText } from '../../base/text.ts';
import { thisInstallation } from '../../setup/installation.ts';
import { downloadElectron } from './download.ts';

/** The program to start and the arguments that name our app to it, or why there is none. */
export async function findElectron(
  tell: (progress: string) => void,
): Promise<{ program: string; app: string[] } | { missing: string }> {
  const { runtime, isElectron, dist } = thisInstallation();
  const root = path.dirname(dist);
  if (isElectron) return { program: runtime, app: root.endsWith('.asar') ? [] : [root] };

  const load = createRequire(path.join(dist, 'cli.cjs'));
  let module: string;
  try {
    module = load.resolve('electron');
  } catch {
    return { missing: 'The electron package is not installed' };
  }
  try {
    if (needsDownload(path.dirname(module))) await downloadElectron({ module, dist, env: process.env, tell });
  } catch (error) {
    return { missing: `Electron could not be downloaded (${errorText(error)})` };
  }
  return { program: load(module), app: [root] };
}

/** Whether loading the `electron` package would download the binary, and block until that ends. */
function needsDownload(folder: string): boolean {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) return false;
  const note = path.join(folder, 'path.txt');
  return !fs.existsSync(note) || !fs.existsSync(path.join(folder, 'dist', fs.readFileSync(note, 'utf8')));
}
