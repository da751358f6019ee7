import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod';
import { errorText } from '../../base/text.ts';
import type { Places } from '../../storage/places.ts';
import { parseObject, readTextFile, replaceFile } from '../../storage/text-file.ts';
import { removeQuietly, statOrNull } from '../../system/files.ts';
import type { HookCommand, HookInstaller, HookSources } from '../agent.ts';
import { claudeFolder } from './layout.ts';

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
/** In seconds. The entries that wait end themselves before their limit. */
const TIMEOUT = { observe: 10, rewake: 6 * 3600 + 60, answer: 12 * 3600 + 60 };
const OURS = /[\\/]bin[\\/]session-watchdog(-hook'?| hook\.cmd)( rewake| answer)?$/;

const hooksSchema = z.record(z.string(), z.array(z.looseObject({ hooks: z.array(z.looseObject({})).optional() })));
type Hooks = z.infer<typeof hooksSchema>;
type Entries = Record<string, Record<string, unknown>[]>;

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

  status(): ReturnType<HookInstaller['status']> {
    const { hooks, settings } = this.read();
    const has = (entriesOf: (form: HookCommand) => Entries): boolean =>
      this.sources.hookCommands.some((form) => hasEntries(hooks, entriesOf(form)));
    const disabled = settings.disableAllHooks === true;
    const skill = fs.existsSync(this.skillFile);
    return { file: this.file, installed: has(watchingEntries), disabled, skill, answers: has(allEntries) };
  }

  install({ skill }: { skill: boolean }): void {
    const text = skill && skillText(this.sources);
    const [form] = this.sources.hookCommands;
    if (!hasEntries(this.read().hooks, allEntries(form))) {
      const hooks = withoutOurs(this.read().hooks);
      for (const [event, own] of Object.entries(allEntries(form)))
        hooks[event] = [...(hooks[event] ?? []), { hooks: own }];
      this.write(hooks);
    }
    if (text) replaceFile(this.skillFile, text);
  }

  uninstall(): void {
    const { hooks } = this.read();
    const rest = withoutOurs(hooks);
    if (JSON.stringify(rest) !== JSON.stringify(hooks)) this.write(rest);
    removeQuietly(this.skillFile);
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
    const eol = text.includes('\r\n') ? '\r\n' : '\n';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol };
    const edits = modify(text, ['hooks'], Object.keys(hooks).length > 0 ? hooks : undefined, { formattingOptions });
    replaceFile(this.file, applyEdits(text, edits));
  }
}

function entryFor({ command, args }: HookCommand, job: keyof typeof TIMEOUT): Record<string, unknown> {
  const withJob = args ? { args: [...args, job] } : { command: `${command} ${job}` };
  return { type: 'command', command, args, ...(job !== 'observe' && withJob), timeout: TIMEOUT[job] };
}

/** Settings that have only these, as version 0.1 wrote them, do everything but answer dialogs. */
function watchingEntries(form: HookCommand): Entries {
  const [observe, rewake] = [entryFor(form, 'observe'), { ...entryFor(form, 'rewake'), asyncRewake: true }];
  return Object.fromEntries(OBSERVED.map((event) => [event, REWAKING.includes(event) ? [observe, rewake] : [observe]]));
}

function allEntries(form: HookCommand): Entries {
  return { ...watchingEntries(form), PermissionRequest: [entryFor(form, 'observe'), entryFor(form, 'answer')] };
}

function lineOf({ command, args }: Record<string, unknown>): string {
  return [command, args ?? []].flat().join(' ');
}

function hasEntries(hooks: Hooks, entries: Entries): boolean {
  const lines = (event: string): string[] => (hooks[event] ?? []).flatMap((group) => group.hooks ?? []).map(lineOf);
  return Object.entries(entries).every(([event, own]) => own.every((entry) => lines(event).includes(lineOf(entry))));
}

/** The template's last section is for PowerShell alone. */
function skillText({ skillTemplate, command, powerShellCommand }: HookSources): string {
  // The client runs such a passage as it loads a skill, however it is quoted.
  if (/!`|`!/.test(command))
    throw new Error(`The skill cannot name ${command}, as Claude Code would run part of it. Pass --no-skill.`);
  const template = fs.readFileSync(skillTemplate, 'utf8');
  const text = powerShellCommand ? template : template.replace(/\r?\n## In PowerShell.*/s, '');
  return text.replace(/\{\{(\w+)\}\}/g, (_, name) => (name === 'command' ? command : `${powerShellCommand}`));
}

/** Drops a group or an event only if it held nothing but our entries. */
function withoutOurs(hooks: Hooks): Hooks {
  const events = Object.entries(hooks).flatMap(([event, groups]) => {
    const kept = groups.flatMap((group) => {
      const others = group.hooks?.filter((entry) => !OURS.test(lineOf(entry)));
      if (!others || others.length === group.hooks?.length) return [group];
      return others.length > 0 ? [{ ...group, hooks: others }] : [];
    });
    return kept.length > 0 || groups.length === 0 ? [[event, kept]] : [];
  });
  return Object.fromEntries(events);
}
