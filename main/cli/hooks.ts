import { readConfig } from '../config/loading.ts';
import { HOW_TO_GRANT } from '../core/answers/refusals.ts';
import { findCaller, isUnderAgent } from '../engine/caller.ts';
import { extensionInstallers, extensionLine, hookInstaller, setHooks } from '../setup/hooks.ts';
import { hooksOnHost, launcherAdvice } from '../setup/host-hooks.ts';
import { refreshLaunchers } from '../setup/installation.ts';
import type { HooksThere } from '../sources/remote/protocol.ts';
import type { Places } from '../storage/places.ts';
import { printJson, say, warn } from './output.ts';
import type { InstallAction } from './services.ts';

const MAY_ALLOW = 'Your answer may allow a command, for as long as mayAllow is on.';
const NO_RIGHT = 'mayAllow is on, but the hook has no right to allow.';
const DISABLED = 'WARNING: disableAllHooks is set there, so they do not run.';

export async function hooks(
  places: Places,
  action: InstallAction,
  { host, project, skill, json }: { host?: string; project?: string; skill: boolean; json?: boolean },
): Promise<void> {
  const byAgent = action === 'install' && isUnderAgent(await findCaller(places));
  if (host !== undefined) {
    const there = await hooksOnHost(places, host, { action, project, byAgent });
    return json ? printJson(there) : sayHooksOnHost(places, host, there);
  }
  if (action === 'install') refreshLaunchers(places);
  if (action !== 'status') setHooks(places, action === 'install', { project, skill, byAgent });
  const status = hookInstaller(places, project).status();
  const extensions = extensionInstallers(places, project).map(({ agent, installer }) => {
    const { file, installed } = installer.status();
    return { agent: agent.id, file, installed };
  });
  if (json) return printJson({ ...status, extensions });
  say(
    `The hooks are ${status.installed ? '' : 'not '}installed in ${status.file}.`,
    `The agent skill is ${status.skill ? '' : 'not '}installed.`,
    ...extensions.map((one) => extensionLine(one)),
  );
  if (status.installed && status.answers === false) say('To answer dialogs too, run: session-watchdog hooks install');
  if (status.allows) say(MAY_ALLOW);
  else if (status.answers && readConfig(places).settings.mayAllow) say(`${NO_RIGHT} ${HOW_TO_GRANT}.`);
  if (status.installed && status.disabled) warn(DISABLED);
}

function sayHooksOnHost(places: Places, host: string, there: HooksThere): void {
  say(
    `The hooks are ${there.installed ? '' : 'not '}installed on ${host}, in ${there.file}.`,
    ...there.extensions.map((one) => extensionLine(one, ' there')),
  );
  if (!there.installed) return;
  say(...launcherAdvice(there));
  if (there.allows) say(MAY_ALLOW);
  else if (readConfig(places).settings.mayAllow)
    say(
      `${NO_RIGHT} Run "session-watchdog hooks install --host ${host}" yourself, and see that no config.json there switches it off.`,
    );
  if (there.disabled) warn(DISABLED);
}
