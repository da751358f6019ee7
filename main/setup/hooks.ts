import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod';
import { errorText } from '../core/text.ts';
import type { Places } from '../storage/places.ts';
import { parseObject, readTextFile, replaceFile } from '../storage/text-file.ts';
import { removeQuietly, statOrNull } from '../system/files.ts';
import { hookLauncherPath, launcherPath, shellQuote, thisInstallation } from './installation.ts';

const SETTINGS_LIMIT = 4 * 1024 * 1024;
const OBSERVED = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'Notification',
  'Stop',
  'StopFailure',
];
const REWAKING = ['Stop', 'StopFailure'];
/** In seconds. The rewake entry ends itself before its limit. */
const TIMEOUT = { observe: 10, rewake: 6 * 3600 + 60 };
const OURS = /\/bin\/session-watchdog-hook'?( rewake)?$/;

const hooksSchema = z.record(z.string(), z.array(z.looseObject({ hooks: z.array(z.looseObject({})).optional() })));
type Hooks = z.infer<typeof hooksSchema>;

export interface HooksStatus {
  file: string;
  installed: boolean;
  /** `disableAllHooks` is set in the same file. */
  disabled: boolean;
  skill: boolean;
}

/** Our hooks in Claude's settings: the user's, or a project's local ones, since the paths in them are this machine's. */
export class HookInstaller {
  private readonly file: string;
  private readonly skillFile: string;

  constructor(
    private readonly places: Places,
    project?: string,
  ) {
    if (project && !statOrNull(project)?.isDirectory()) throw new Error(`${project} is not a folder.`);
    const folder = project ? path.resolve(project, '.claude') : places.claude;
    this.file = path.join(folder, project ? 'settings.local.json' : 'settings.json');
    this.skillFile = path.join(folder, 'skills', 'session-watchdog', 'SKILL.md');
  }

  status(): HooksStatus {
    const { hooks, settings } = this.read();
    const commands = (event: string): unknown[] =>
      (hooks[event] ?? []).flatMap((group) => group.hooks ?? []).map(({ command }) => command);
    const installed = Object.entries(this.entries()).every(([event, own]) =>
      own.every(({ command }) => commands(event).includes(command)),
    );
    return {
      file: this.file,
      installed,
      disabled: settings.disableAllHooks === true,
      skill: fs.existsSync(this.skillFile),
    };
  }

  install({ skill }: { skill: boolean }): void {
    if (!this.status().installed) {
      const hooks = withoutOurs(this.read().hooks);
      for (const [event, own] of Object.entries(this.entries()))
        hooks[event] = [...(hooks[event] ?? []), { hooks: own }];
      this.write(hooks);
    }
    if (!skill) return;
    const template = fs.readFileSync(path.join(thisInstallation().dist, '..', 'assets', 'skill', 'SKILL.md'), 'utf8');
    replaceFile(
      this.skillFile,
      template.replaceAll('{{command}}', () => `"${launcherPath(this.places)}"`),
    );
  }

  uninstall(): void {
    const { hooks } = this.read();
    const rest = withoutOurs(hooks);
    if (JSON.stringify(rest) !== JSON.stringify(hooks)) this.write(rest);
    removeQuietly(this.skillFile);
  }

  private entries(): Record<string, Record<string, unknown>[]> {
    const command = shellQuote(hookLauncherPath(this.places));
    const observe = { type: 'command', command, timeout: TIMEOUT.observe };
    const rewake = { type: 'command', command: `${command} rewake`, timeout: TIMEOUT.rewake, asyncRewake: true };
    return Object.fromEntries(
      OBSERVED.map((event) => [event, REWAKING.includes(event) ? [observe, rewake] : [observe]]),
    );
  }

  private read(): { text: string; settings: Record<string, unknown>; hooks: Hooks } {
    try {
      // A link that leads nowhere is refused too, since writing would replace it.
      const exists = fs.lstatSync(this.file, { throwIfNoEntry: false }) !== undefined;
      const text = (exists && readTextFile(this.file, SETTINGS_LIMIT)) || '{}\n';
      parseObject(text);
      // Claude Code allows no comments or trailing commas, so a file that has them is malformed to it.
      const settings: Record<string, unknown> = JSON.parse(text);
      if (!hooksSchema.safeParse(settings.hooks ?? {}).success)
        throw new Error('has "hooks" in a form that Claude Code does not define');
      return { text, settings, hooks: (settings.hooks ?? {}) as Hooks };
    } catch (error) {
      const cause =
        error instanceof SyntaxError ? 'is not plain JSON: it has a comment or a trailing comma' : errorText(error);
      throw new Error(`${this.file} ${cause}. It was left as it is.`);
    }
  }

  private write(hooks: Hooks): void {
    const { text } = this.read();
    if (fs.existsSync(this.file)) fs.copyFileSync(this.file, `${this.file}.backup-${Date.now()}`);
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const formattingOptions = {
      insertSpaces: !indent.includes('\t'),
      tabSize: indent.length,
      eol: text.includes('\r\n') ? '\r\n' : '\n',
    };
    replaceFile(
      this.file,
      applyEdits(
        text,
        modify(text, ['hooks'], Object.keys(hooks).length > 0 ? hooks : undefined, { formattingOptions }),
      ),
    );
  }
}

/** Drops a group or an event only if it held nothing but our entries. */
function withoutOurs(hooks: Hooks): Hooks {
  const events = Object.entries(hooks).flatMap(([event, groups]) => {
    const kept = groups.flatMap((group) => {
      const others = group.hooks?.filter(({ command }) => !OURS.test(String(command)));
      if (!others || others.length === group.hooks?.length) return [group];
      return others.length > 0 ? [{ ...group, hooks: others }] : [];
    });
    return kept.length > 0 || groups.length === 0 ? [[event, kept]] : [];
  });
  return Object.fromEntries(events);
}
