import fs from 'node:fs';
import { errorText } from '../base/text.ts';
import { THIS_HOST } from '../core/session/host.ts';
import { dryRun } from '../engine/once.ts';
import type { Places } from '../storage/places.ts';
import { signatureOf, statOrNull } from '../system/files.ts';
import { endMission, releaseStops } from './end-mission.ts';
import { extensionInstallers, extensionName, hookInstaller } from './hooks.ts';
import { hostsInForce } from './host-access.ts';
import { withdrawFrom } from './host-hooks.ts';
import { setStartAtLogin, startsAtLogin } from './login.ts';
import type { Machine } from './machine.ts';
import { scheduleStatus, uninstallSchedule } from './schedule.ts';
import { serviceScriptPath, uninstallService } from './watch-service.ts';

/** What a step is for, and the step. It yields a sentence for each thing that it did. */
type Step = [purpose: string, run: () => AsyncIterable<string> | Iterable<string>];

/** Takes back all that was installed, and keeps the data. A step that fails does not stop the next. */
export async function* uninstallAll(machine: Machine): AsyncGenerator<{ text: string; hasFailed: boolean }> {
  for (const [purpose, run] of await stepsFor(machine)) {
    try {
      for await (const text of run()) yield { text, hasFailed: false };
    } catch (error) {
      yield { text: `Could not ${purpose}: ${errorText(error)}`, hasFailed: true };
    }
  }
}

/** The mission ends while the service still runs, as that may be alone in having the pagers' secrets. */
async function stepsFor(machine: Machine): Promise<Step[]> {
  const { places } = machine;
  const removal = (what: string, isThere: () => Promise<boolean> | boolean, remove: () => unknown): Step => [
    `remove ${what}`,
    async function* () {
      const wasThere = await isThere();
      await remove();
      if (wasThere) yield `Removed ${what}.`;
    },
  ];
  const hasSchedule = async (): Promise<boolean> => (await scheduleStatus(machine)).installed;
  return [
    ['end the mission', () => endMission(places)],
    ['release the stopped runs', () => releaseStops(places)],
    removal(
      'the service',
      () => fs.existsSync(serviceScriptPath(machine)),
      () => uninstallService(machine),
    ),
    removal('the outside check', hasSchedule, () => uninstallSchedule(machine)),
    removal(
      'the login entry',
      () => startsAtLogin(machine),
      () => setStartAtLogin(machine, false),
    ),
    ...[undefined, ...(await projectsWithHooks(places))].map(
      (project): Step => ['remove the hooks', () => removeHooks(places, project)],
    ),
    ...extensionInstallers(places).map(({ agent, installer }) =>
      removal(
        `the ${extensionName(agent.id)}`,
        () => installer.status().installed,
        () => installer.uninstall(),
      ),
    ),
    ...hostsInForce(places).map((host): Step => [`remove the hooks on ${host.name}`, () => withdrawFrom(places, host)]),
  ];
}

function* removeHooks(places: Places, project: string | undefined): Generator<string> {
  const installer = hookInstaller(places, project);
  const { file, skill } = installer.status();
  // Hooks that are only partly there do not count as installed, so the file tells what was done.
  const before = signatureOf(statOrNull(file));
  installer.uninstall();
  if (signatureOf(statOrNull(file)) !== before) yield `Removed the hooks from ${file}.`;
  if (skill) yield `Removed the agent skill${project ? ` from ${project}` : ''}.`;
}

/** No list of them is kept, so this looks in the current folder, the mission's, and those of recent sessions. */
async function projectsWithHooks(places: Places): Promise<string[]> {
  const { runs = [], mission = null } = (await dryRun(places).catch(() => null))?.decision ?? {};
  const ofRuns = runs.filter(({ facts }) => facts.hostId === THIS_HOST).map(({ facts }) => facts.cwd);
  return [...new Set([process.cwd(), ...(mission?.projects ?? []), ...ofRuns])].filter((folder) => {
    try {
      const { installed, answers, skill } = hookInstaller(places, folder).status();
      return folder !== '' && (installed || answers || skill);
    } catch {
      // A folder that is gone, or settings that the agent cannot read either.
      return false;
    }
  });
}
