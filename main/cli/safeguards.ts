import { editConfig } from '../config/editor.ts';
import type { SwitchName } from '../contract/settings.ts';
import { readSafeguards, setSafeguards } from '../setup/first-run.ts';
import { hasDisplay, type Machine } from '../setup/machine.ts';
import { setSwitch } from '../setup/switches.ts';
import { serviceStatus, WITHOUT_SERVICE } from '../setup/watch-service.ts';
import type { Interview } from './interview.ts';
import { say, warn } from './output.ts';
import { service } from './services.ts';
import type { SetupFlags } from './setup-flags.ts';

const FLAGGED = ['login', 'schedule', 'heartbeat', 'hooks'] as const;

const UNDO: Partial<Record<SwitchName, string>> = {
  whenIdle: 'session-watchdog config set whenIdle page',
  schedule: 'session-watchdog schedule uninstall',
  login: 'in the window, under Settings',
  heartbeat: 'session-watchdog config unset heartbeat',
  summaries: "session-watchdog config set pagers.N.summaries false, where N is the phone's place from 0",
};

/** The end of `setup`. A person gets every safeguard that no flag refuses, and a script only those that a flag names. */
export async function setAndListSafeguards(machine: Machine, interview: Interview, flags: SetupFlags): Promise<void> {
  const { whenIdle } = flags;
  const mayStartAtLogin = flags.login === true || hasDisplay(machine);
  if (whenIdle)
    await interview.attempt(() => editConfig(machine.places, [{ path: ['whenIdle'], value: whenIdle }]), true);
  // A flag installs anew what is on already, so that it gets this shell's variables.
  for (const name of FLAGGED) if (flags[name]) await interview.attempt(() => setSwitch(machine, name, true), true);
  const settled = FLAGGED.filter((name) => flags[name] !== undefined || (name === 'login' && !mayStartAtLogin));
  if (interview.isAttended) warn(...(await setSafeguards(machine, settled)));
  // This comes last, as the service takes the secrets of the pagers and the heartbeat.
  await setService(machine, interview, flags);

  say('');
  for (const { name, title, text, on, isFixed } of await readSafeguards(machine)) {
    if (name === 'login' && !on && !mayStartAtLogin) continue;
    say(`${on ? 'On: ' : 'Off:'} ${title}.${on || isFixed ? ` ${text}` : ''}`);
    if (on && !isFixed) say(`     To undo: ${UNDO[name]}`);
  }
}

/** Without a display, the service stands in for start at login. */
async function setService(machine: Machine, interview: Interview, { service: flag }: SetupFlags): Promise<void> {
  if (flag === false || (!flag && hasDisplay(machine))) return;
  if (!flag) {
    const { manager, installed } = await serviceStatus(machine);
    if (installed) return service(machine.places, 'status');
    if (!manager) return say('', WITHOUT_SERVICE[machine.platform.name]);
    if (!interview.isAttended) return;
  }
  say('');
  if (await interview.attempt(() => service(machine.places, 'install'), flag === true))
    say('To undo: session-watchdog service uninstall');
}
