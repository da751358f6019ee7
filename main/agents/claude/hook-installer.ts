import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { errorText } from '../../base/text.ts';
import type { Places } from '../../storage/places.ts';
import { parseObject, replaceFile } from '../../storage/text-file.ts';
import { removeQuietly, statOrNull } from '../../system/files.ts';
import type { HookCommand, HookInstaller, HookSources, HookStatus } from '../agent.ts';
import { backUp, formattingOf, readSettings } from '../hook/settings-file.ts';
import {
  allEntries,
  answeringEntries,
  type Entries,
  type Hooks,
  hasEntries,
  hooksSchema,
  watchingEntries,
  withOursUpdated,
  withoutOurs,
} from './hook-entries.ts';
import { claudeFolder } from './layout.ts';

/** Our hooks in Claude's settings: the user's, or a project's local ones, since the paths in them are this machine's. */
export class SettingsHooks implements HookInstaller {
  private readonly file: string;
  private readonly skillFile: string;

  constructor(
    places: Places,
    private readonly sources: HookSources,
    project?: string,
  ) {
    if (project && !statOrNull(project)?.isDirectory()) throw new Error(`${project} is not a folder.`);
    const folder = project ? path.resolve(project, '.claude') : claudeFolder(places);
    this.file = path.join(folder, project ? 'settings.local.json' : 'settings.json');
    this.skillFile = path.join(folder, 'skills', 'session-watchdog', 'SKILL.md');
  }

  status(): HookStatus & { allows: boolean } {
    const { hooks, settings } = this.read();
    const has = (entriesOf: (form: HookCommand) => Entries): boolean =>
      this.sources.hookCommands.some((form) => hasEntries(hooks, entriesOf(form)));
    const allows = has((form) => answeringEntries(form, true));
    return {
      file: this.file,
      installed: has(watchingEntries),
      disabled: settings.disableAllHooks === true,
      skill: fs.existsSync(this.skillFile),
      answers: allows || has((form) => answeringEntries(form, false)),
      allows,
    };
  }

  install({ skill, allows = false }: { skill: boolean; allows?: boolean }): void {
    const text = skill && skillText(this.sources);
    const entries = allEntries(this.sources.hookCommands[0], allows);
    if (!hasEntries(this.read().hooks, entries)) {
      const hooks = withoutOurs(this.read().hooks);
      for (const [event, own] of Object.entries(entries)) hooks[event] = [...(hooks[event] ?? []), { hooks: own }];
      backUp(this.file);
      this.write(hooks);
    }
    this.update(allows);
    if (text) replaceFile(this.skillFile, text);
  }

  /** Rewrites our entries where they stand, and adds those that stopping needs. Without `allows`, the right to allow stays as it is. */
  update(allows?: boolean): void {
    const { hooks } = this.read();
    const updated = withOursUpdated(hooks, this.sources.hookCommands, allows);
    if (JSON.stringify(updated) !== JSON.stringify(hooks)) this.write(updated);
  }

  uninstall(): void {
    const { hooks } = this.read();
    const rest = withoutOurs(hooks);
    if (JSON.stringify(rest) !== JSON.stringify(hooks)) {
      backUp(this.file);
      this.write(rest);
    }
    removeQuietly(this.skillFile);
  }

  private read(): { text: string; settings: Record<string, unknown>; hooks: Hooks } {
    try {
      const text = readSettings(this.file);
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
    const edits = modify(text, ['hooks'], Object.keys(hooks).length > 0 ? hooks : undefined, formattingOf(text));
    replaceFile(this.file, applyEdits(text, edits));
  }
}

/** The skill for this system. The template's last section is for PowerShell alone. */
function skillText({ skillTemplate, command, powerShellCommand }: HookSources): string {
  // The client runs such a passage as it loads a skill, however it is quoted.
  if (/!`|`!/.test(command))
    throw new Error(`The skill cannot name ${command}, as Claude Code would run part of it. Pass --no-skill.`);
  const template = fs.readFileSync(skillTemplate, 'utf8');
  const text = powerShellCommand ? template : template.replace(/\r?\n## In PowerShell.*/s, '');
  return text.replace(/\{\{(\w+)\}\}/g, (_, name) => (name === 'command' ? command : `${powerShellCommand}`));
}
