import path from 'node:path';
import type { Agent, HookCommand, HookInstaller, HookSources } from '../agents/agent.ts';
import { AGENTS, DEFAULT_AGENT } from '../agents/kinds.ts';
import { ConfigFile } from '../config/loading.ts';
import type { HooksThere } from '../sources/remote/protocol.ts';
import type { Places } from '../storage/places.ts';
import { readWatcherNote } from '../storage/watcher-note.ts';
import { shellQuote } from '../system/platform/common.ts';
import { platform as thisPlatform } from '../system/platform/current.ts';
import { powerShellQuote } from '../system/platform/win32.ts';
import { hookBatchPath, hookLauncherPath, launcherPath, thisInstallation } from './installation.ts';

type SettingsHooks = ReturnType<typeof DEFAULT_AGENT.hooks.createInstaller>;

/** The default agent's installer, for the user's own settings or those of a `project`. */
export function hookInstaller(places: Places, project?: string, platform = thisPlatform): SettingsHooks {
  return DEFAULT_AGENT.hooks.createInstaller(places, sourcesFor(places, platform), project);
}

/** The installers of the other agents that are on this machine and take hooks, an extension or a plugin. */
export function extensionInstallers(places: Places, project?: string): { agent: Agent; installer: HookInstaller }[] {
  return AGENTS.filter((agent) => agent !== DEFAULT_AGENT).flatMap((agent) => {
    const installer = agent.hooks?.createInstaller(places, sourcesFor(places), project);
    return installer ? { agent, installer } : [];
  });
}

/** What is installed for an agent, as in "the pi extension". */
export function extensionName(agentId: string): string {
  const agent = AGENTS.find(({ id }) => id === agentId);
  return `${agent?.name ?? agentId} ${agent?.hooks?.kind ?? 'extension'}`;
}

/** Such as "The pi extension is installed as FILE." `where` is put after "installed". */
export function extensionLine({ agent, file, installed }: HooksThere['extensions'][number], where = ''): string {
  const name = extensionName(agent);
  const [verb, preposition] = name.endsWith('hooks') ? ['are', 'in'] : ['is', 'as'];
  return `The ${name} ${verb} ${installed ? '' : 'not '}installed${where} ${preposition} ${file}.`;
}

export function allInstallers(places: Places, project?: string): HookInstaller[] {
  return [hookInstaller(places, project), ...extensionInstallers(places, project).map(({ installer }) => installer)];
}

/**
 * Installs or removes every agent's hooks. One that fails does not stop the others. With `mayAllow` on, the owner's
 * installing gives the hook the right to allow, and an agent's leaves that right as it was.
 */
export function setHooks(
  places: Places,
  on: boolean,
  { project, skill, byAgent = false }: { project?: string | undefined; skill: boolean; byAgent?: boolean },
): void {
  const errors: unknown[] = [];
  for (const installer of allInstallers(places, project)) {
    try {
      if (!on) installer.uninstall();
      else installer.install({ skill, allows: mayAllow(places) && (!byAgent || installer.status().allows === true) });
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

export function areHooksInstalled(places: Places): boolean {
  try {
    const { installed, disabled } = hookInstaller(places).status();
    return installed && !disabled;
  } catch {
    // The line about the hooks names a malformed file.
    return false;
  }
}

/** For when the owner has just switched `mayAllow`: gives installed hooks the right to allow, or takes it away. */
export function passMayAllowToHooks(places: Places): void {
  for (const installer of allInstallers(places)) installer.update?.(mayAllow(places));
}

/** Mends the entries of an earlier release, and withdraws the right to allow if `mayAllow` is off. It never grants it. */
export function tryUpdateHooks(places: Places, project?: string): void {
  try {
    for (const installer of allInstallers(places, project)) installer.update?.(mayAllow(places) ? undefined : false);
  } catch {
    // `doctor` and `hooks status` report settings that cannot be read.
  }
}

/** Whether an answer may allow a command, by this machine's settings or else by those of the watchdog that watches it. */
export function mayAllow(places: Places, config = new ConfigFile(places)): boolean {
  return (config.read().written.mayAllow ?? readWatcherNote(places).mayAllow) === true;
}

function sourcesFor(places: Places, platform = thisPlatform): HookSources {
  const { dist } = thisInstallation();
  const inShell = { command: shellQuote(hookLauncherPath(places, platform)) };
  const [command, ...args] = platform.withoutShell?.(hookBatchPath(places, platform)) ?? [];
  const hookCommands: [HookCommand, ...HookCommand[]] = command ? [{ command, args }, inShell] : [inShell];
  const launcher = launcherPath(places, platform);
  return {
    hookCommands,
    command: shellQuote(launcher),
    powerShellCommand: platform.name === 'win32' ? `& ${powerShellQuote(launcher)}` : null,
    skillTemplate: path.join(dist, '..', 'assets', 'skill', 'SKILL.md'),
    dist,
  };
}
