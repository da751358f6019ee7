import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { writeWhole } from '../../../storage/hook-files.ts';
import { ALLOW_LINE, hasRightToAllow } from '../../extension/heading.ts';
import { quietly } from '../../extension/runtime.ts';

/**
 * Where `mayAllow` is said, the first that says so counting: the config, the watchdog's tidied copy of it, and the note
 * of a watchdog on another machine. The config's own loader is too heavy to run inside a client.
 */
const SETTINGS = ['config.json', 'config.last-good.json', 'probe/watcher.json'];

/**
 * Whether the installed plugin has the right to allow. An agent may be able to write both an answer and the config. So
 * the right comes from the plugin's own file, and the config can only take it out of there.
 */
export function keepsRightToAllow(home: string, pluginFile: string): boolean {
  const installed = quietly(() => fs.readFileSync(pluginFile, 'utf8')) ?? '';
  if (!hasRightToAllow(installed)) return false;
  const said = SETTINGS.map((name) => quietly(() => parse(fs.readFileSync(path.join(home, name), 'utf8')).mayAllow));
  if (said.find((value) => typeof value === 'boolean')) return true;
  quietly(() => writeWhole(pluginFile, installed.replace(ALLOW_LINE, '')));
  return false;
}
