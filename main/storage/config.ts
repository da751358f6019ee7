import path from 'node:path';
import type { Problem } from '../core/problem.ts';
import { errorText } from '../core/text.ts';
import { readJsonOrNull, signatureOf, statOrNull } from '../system/files.ts';
import { type Complaint, pathText, tidy } from './lenient.ts';
import { type Places, settingPath } from './places.ts';
import { type Settings, settingsSchema } from './settings.ts';
import { jsonText, parseObject, readTextFile, replaceFile } from './text-file.ts';

export const CONFIG_LIMIT = 256 * 1024;

export interface Config {
  settings: Settings;
  /** The settings that the file gives, tidied, without defaults. */
  written: Record<string, unknown>;
  roots: string[];
  markerPath: string;
  problems: Problem[];
}

export function lastGoodPath({ home }: Places): string {
  return path.join(home, 'config.last-good.json');
}

/** The config file, read again whenever it changes. It always gives settings that work. */
export class ConfigFile {
  private readonly lastGoodPath: string;
  private cached: { signature: string; config: Config } | null = null;
  private kept: Config | null = null;
  /** From the last time that the file was there. */
  private lastGood: Config['written'] | null = null;

  constructor(private readonly places: Places) {
    this.lastGoodPath = lastGoodPath(places);
  }

  /** The same object for as long as nothing has changed. */
  read(): Config {
    const stats = statOrNull(this.places.config);
    const signature = `${signatureOf(stats)} ${this.usualRoots()}`;
    if (this.cached?.signature !== signature) {
      this.cached = { signature, config: this.load(stats !== null) };
      if (stats) this.lastGood = this.cached.config.written;
    }
    return this.cached.config;
  }

  /** Keeps the settings in force for a later process that finds the file broken. */
  keepAsLastGood(config: Config): void {
    if (config === this.kept || config.written !== this.lastGood) return;
    this.kept = config;
    if (JSON.stringify(readJsonOrNull(this.lastGoodPath) ?? {}) === JSON.stringify(config.written)) return;
    try {
      replaceFile(this.lastGoodPath, jsonText(config.written), 0o600);
    } catch {
      // The state's own save reports a disk that cannot be written.
    }
  }

  private load(exists: boolean): Config {
    const onDisk = readJsonOrNull(this.lastGoodPath);
    const lastGood = tidy(settingsSchema, onDisk, {}, []) ?? this.lastGood ?? {};
    const hasLastGood = Object.keys(lastGood).length > 0;
    const fallBack = (fault: string): Config => {
      const text = `config.json ${fault}. ${hasLastGood ? 'The last good settings' : 'The defaults'} are in force.`;
      return this.assemble(lastGood, [{ text }]);
    };

    // Deleting the config asks for the defaults. Losing the whole folder must not cost the night its pagers.
    if (!exists) return hasLastGood && onDisk === null ? fallBack('has gone, with its folder') : this.assemble({}, []);
    try {
      const complaints: Complaint[] = [];
      const written = tidy(
        settingsSchema,
        parseObject(readTextFile(this.places.config, CONFIG_LIMIT)),
        lastGood,
        complaints,
      );
      const problems = complaints.map(({ path, text }) => ({ text: `config.json: ${pathText(path)} ${text}` }));
      return this.assemble(written, problems);
    } catch (error) {
      return fallBack(errorText(error));
    }
  }

  private assemble(written: unknown, problems: Problem[]): Config {
    const { places } = this;
    const settings = settingsSchema.parse(written);
    const roots = settings.projectsPath?.map((root) => settingPath(root, places)) ?? this.usualRoots();
    const markerPath = settingPath(settings.markerPath ?? '~/.claude/overnight-mission.marker.json', places);
    return {
      settings,
      written: written as Config['written'],
      roots: [...new Set(roots)],
      markerPath,
      problems,
    };
  }

  private usualRoots(): string[] {
    const usual = path.join(this.places.claude, 'projects');
    const candidates = [usual, path.join(this.places.userHome, '.config', 'claude', 'projects')];
    const present = candidates.filter((root) => statOrNull(root));
    return present.length > 0 ? present : [usual];
  }
}
