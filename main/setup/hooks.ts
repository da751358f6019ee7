import path from 'node:path';
import type { Agent, HookCommand, HookInstaller, HookSources } from '../agents/agent.ts';
import { AGENTS, DEFAULT_AGENT } from '../agents/kinds.ts';
import type { Places } from '../storage/places.ts';
import { shellQuote } from '../system/platform/common.ts';
import { platform as thisPlatform } from '../system/platform/current.ts';
import { powerShellQuote } from '../system/platform/win32.ts';
import { hookBatchPath, hookLauncherPath, launcherPath, thisInstallation } from './installation.ts';

/** The default agent's, for the user's own settings or those of a `project`. */
export function hookInstaller(places: Places, project?: string, platform = thisPlatform): HookInstaller {
  return DEFAULT_AGENT.hooks.createInstaller(places, sourcesFor(places, platform), project);
}

/** Those of the other agents that are on this machine and take an extension. */
export function extensionInstallers(places: Places, project?: string): { agent: Agent; installer: HookInstaller }[] {
  return AGENTS.filter((agent) => agent !== DEFAULT_AGENT).flatMap((agent) => {
    const installer = agent.hooks?.createInstaller(places, sourcesFor(places), project);
    return installer ? { agent, installer } : [];
  });
}

/** For every agent. One that fails does not keep the others from it. */
export function setHooks(
  places: Places,
  on: boolean,
  { project, skill }: { project?: string | undefined; skill: boolean },
): void {
  const errors: unknown[] = [];
  for (const { installer } of [
    { installer: hookInstaller(places, project) },
    ...extensionInstallers(places, project),
  ]) {
    try {
      if (on) installer.install({ skill });
      else installer.uninstall();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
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
