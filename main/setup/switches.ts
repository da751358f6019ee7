import { editConfig } from '../config/editor.ts';
import { readConfig } from '../config/loading.ts';
import type { Settings } from '../config/settings.ts';
import type { Switch, SwitchName } from '../contract/settings.ts';
import { allInstallers, setHooks } from './hooks.ts';
import { refreshLaunchers } from './installation.ts';
import { setStartAtLogin, startsAtLogin } from './login.ts';
import type { Machine } from './machine.ts';
import { addNtfyHeartbeat, isPhone, writtenPhones } from './phones.ts';
import { installSchedule, scheduleStatus, uninstallSchedule } from './schedule.ts';

interface Definition extends Pick<Switch, 'title' | 'text'> {
  /** What it installs starts the watchdog through a launcher. */
  needsLaunchers?: boolean;
  isOn(machine: Machine, settings: Settings): boolean | Promise<boolean>;
  /** Why it cannot be flipped, if it cannot. */
  obstacle?(settings: Settings): string | null;
  set(machine: Machine, on: boolean): unknown;
}

/** What one tick switches on, whether in the system or through several settings. */
const SWITCHES: Record<SwitchName, Definition> = {
  whenIdle: {
    title: 'Let me sleep when all work is finished',
    text: 'A question or a failure still wakes you.',
    isOn: (_, { whenIdle }) => whenIdle !== 'page',
    set: ({ places }, on) => editConfig(places, [{ path: ['whenIdle'], value: on ? 'page-unless-finished' : 'page' }]),
  },
  login: {
    title: 'Start at login',
    text: 'In the tray, without a window.',
    needsLaunchers: true,
    isOn: startsAtLogin,
    set: setStartAtLogin,
  },
  schedule: {
    title: 'Keep watching if this app dies',
    text: 'The system runs an outside check every 5 minutes.',
    needsLaunchers: true,
    isOn: async (machine) => (await scheduleStatus(machine)).installed,
    set: (machine, on) => (on ? installSchedule(machine) : uninstallSchedule(machine)),
  },
  heartbeat: {
    title: 'Wake me if this computer goes offline',
    text: 'While armed, it sends ntfy a heartbeat. If that stops, your phone rings.',
    isOn: (_, { heartbeat }) => heartbeat !== undefined,
    obstacle({ heartbeat, pagers }) {
      const topics = pagers.flatMap((pager) => (pager.type === 'ntfy' ? pager.topic : []));
      if (!heartbeat) return topics.length > 0 ? null : 'This needs ntfy, or another service under Settings.';
      // The switch could remove any other heartbeat, but not bring it back.
      return heartbeat.type === 'ntfy' && topics.includes(heartbeat.topic) ? null : 'As you set it up under Settings.';
    },
    set: ({ places }, on) =>
      on ? addNtfyHeartbeat(places) : editConfig(places, [{ path: ['heartbeat'], value: undefined }]),
  },
  summaries: {
    title: 'Evening reminder and morning summary',
    text: 'On your phone, without a sound.',
    isOn: (_, { pagers }) => pagers.filter(isPhone).some(({ summaries, notices }) => summaries || notices),
    obstacle({ pagers }) {
      const phones = pagers.filter(isPhone);
      if (phones.length === 0) return 'This needs a phone.';
      return phones.some(({ notices }) => notices) ? 'Your phone gets all quiet notices.' : null;
    },
    set: ({ places }, value) =>
      editConfig(
        places,
        writtenPhones(places).map(({ index }) => ({ path: ['pagers', index, 'summaries'], value })),
      ),
  },
  hooks: {
    title: 'Add hooks to my agents',
    text: "They carry messages to a run. Each agent's settings are backed up first.",
    needsLaunchers: true,
    isOn: ({ places }) => allInstallers(places).every((installer) => installer.status().installed),
    set: ({ places }, on) => setHooks(places, on, { skill: true }),
  },
};

export function readSwitches(machine: Machine): Promise<Switch[]> {
  const { settings } = readConfig(machine.places);
  const entries = Object.entries(SWITCHES) as [SwitchName, Definition][];
  return Promise.all(
    entries.map(async ([name, { title, text, isOn, obstacle }]) => {
      const why = obstacle?.(settings) ?? null;
      const look = async (): Promise<boolean> => isOn(machine, settings);
      return { name, title, text: why ?? text, on: await look().catch(() => false), isFixed: why !== null };
    }),
  );
}

export async function setSwitch(machine: Machine, name: SwitchName, on: boolean): Promise<void> {
  const { needsLaunchers, set } = SWITCHES[name];
  if (on && needsLaunchers) refreshLaunchers(machine.places);
  await set(machine, on);
}
