import path from 'node:path';
import type { Root } from '../agents/agent.ts';
import { rootsOf } from '../agents/kinds.ts';
import { groupBy } from '../base/lists.ts';
import type { Problem } from '../base/problem.ts';
import { errorText } from '../base/text.ts';
import { coerce, complaintText } from '../storage/coerce-settings.ts';
import { type Places, settingPath } from '../storage/places.ts';
import { parseObject, readTextFile, tryWriteJson } from '../storage/text-file.ts';
import { readJsonOrNull, signatureOf, statOrNull } from '../system/files.ts';
import { type Settings, settingsSchema } from './settings.ts';

export const CONFIG_LIMIT = 256 * 1024;

export interface Config {
  settings: Settings;
  /** The settings that the file gives, tidied, without defaults. */
  written: Record<string, unknown>;
  roots: Root[];
  markerPath: string;
  problems: Problem[];
}

export function foldersOf(roots: Root[]): string[] {
  return roots.map((root) => root.path);
}

export function lastGoodPath({ home }: Places): string {
  return path.join(home, 'config.last-good.json');
}

export function markerPathOf(setting: string | undefined, places: Places): string {
  return settingPath(setting ?? '~/.claude/overnight-mission.marker.json', places);
}

/** The config as it is now, for a caller that does not follow its changes. */
export function readConfig(places: Places): Config {
  return new ConfigFile(places).read();
}

/** The config file, read again whenever it changes. It always gives settings that work. */
export class ConfigFile {
  private readonly lastGoodPath: string;
  private cached: { signature: string; config: Config } | null = null;
  /** Read from a file that is there, and not yet copied. */
  private unkept: Config | null = null;
  /** From the last time that the file was there. */
  private lastGood: Config['written'] | null = null;

  constructor(private readonly places: Places) {
    this.lastGoodPath = lastGoodPath(places);
  }

  /** The same object for as long as nothing has changed. `checksRoots` also looks for agents' folders that are new. */
  read({ checksRoots = true } = {}): Config {
    const stats = statOrNull(this.places.config);
    // What a missing file means depends on the copy beside it, which a removal of the folder may take later.
    const signature = stats ? signatureOf(stats) : `missing ${signatureOf(statOrNull(this.lastGoodPath))}`;
    if (this.cached?.signature !== signature || (checksRoots && this.haveRootsChanged(this.cached.config))) {
      const config = this.load(stats !== null);
      this.cached = { signature, config };
      this.unkept = stats && config;
      if (stats) this.lastGood = config.written;
    }
    return this.cached.config;
  }

  /** Keeps the settings in force for a later process that finds the file broken. */
  keepAsLastGood(config: Config): void {
    if (config !== this.unkept) return;
    this.unkept = null;
    if (JSON.stringify(readJsonOrNull(this.lastGoodPath) ?? {}) === JSON.stringify(config.written)) return;
    tryWriteJson(this.lastGoodPath, config.written, 0o600);
  }

  /** An agent's folder appears when it first runs. */
  private haveRootsChanged({ settings, roots }: Config): boolean {
    return foldersOf(rootsOf(settings, this.places)).join() !== foldersOf(roots).join();
  }

  private load(exists: boolean): Config {
    const onDisk = readJsonOrNull(this.lastGoodPath);
    const lastGood = coerce(settingsSchema, onDisk, {}).value ?? this.lastGood ?? {};
    const hasLastGood = Object.keys(lastGood).length > 0;
    const fallBack = (fault: string): Config => {
      const text = `config.json ${fault}. ${hasLastGood ? 'The last good settings' : 'The defaults'} are in force.`;
      return this.assemble(lastGood, [{ text }]);
    };

    // Deleting the config asks for the defaults. Losing the whole folder must not cost the night its pagers.
    if (!exists) return hasLastGood && onDisk === null ? fallBack('has gone, with its folder') : this.assemble({}, []);
    try {
      const json = parseObject(readTextFile(this.places.config, CONFIG_LIMIT));
      const { value, complaints } = coerce(settingsSchema, json, lastGood);
      const problems = complaints.map((complaint) => ({ text: `config.json: ${complaintText(complaint)}` }));
      return this.assemble(value, problems);
    } catch (error) {
      return fallBack(errorText(error));
    }
  }

  private assemble(written: unknown, problems: Problem[]): Config {
    const { places } = this;
    const settings = settingsSchema.parse(written);
    const roots = rootsOf(settings, places);
    const markerPath = markerPathOf(settings.markerPath, places);
    const all = [...problems, ...problemsWith(settings)];
    return { settings, written: written as Config['written'], roots, markerPath, problems: all };
  }
}

/** What is wrong with settings that are each right alone. */
function problemsWith({ agents, hosts }: Settings): Problem[] {
  const doubled = [...groupBy(hosts, ({ name }) => name)].filter(([, alike]) => alike.length > 1);
  const isAnyOn = Object.values(agents).some(({ enabled }) => enabled);
  return [
    ...doubled.map(([name]) => ({
      text: `config.json: several hosts are called ${name}, and only the last is watched`,
    })),
    ...(isAnyOn ? [] : [{ text: 'Every agent is switched off in the settings', disabling: true }]),
  ];
}
