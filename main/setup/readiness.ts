import type { Readiness } from '../contract.ts';
import { specFor } from '../core/drift.ts';
import { isGone } from '../core/session.ts';
import { SHOCKS_ALLOWED } from '../core/shock-budget.ts';
import { countText, errorText } from '../core/text.ts';
import { clockText } from '../core/time.ts';
import type { Look } from '../engine/engine.ts';
import { outlookOf } from '../engine/reach.ts';
import { readOutlook } from '../storage/outlook.ts';
import { statOrNull } from '../system/files.ts';
import { HookInstaller } from './hooks.ts';
import { missingTargets } from './installation.ts';
import { type Machine, oldWatchdogTasks, powerSource } from './machine.ts';
import { type ScheduleStatus, scheduleStatus } from './schedule.ts';

type Finding = Omit<Readiness, 'id'>;

const ok = (text: string): Finding => ({ status: 'ok', text, fix: null });
const warn = (text: string, fix: string): Finding => ({ status: 'warn', text, fix });
const fail = (text: string, fix: string): Finding => ({ status: 'fail', text, fix });

/** The list to read before bed. A probe that cannot tell says so. */
export async function checkReadiness(look: Look, machine: Machine): Promise<Readiness[]> {
  const [schedule, power, oldTasks] = await Promise.all([
    scheduleStatus(machine),
    onPower(machine),
    noOldTask(machine),
  ]);
  const findings: Record<string, Finding | null> = {
    transcripts: transcriptsReadable(look),
    session: sessionAtWork(look),
    settings: settingsSound(look, machine),
    pager: pagerBeyondComputer(look),
    'shock-budget': shockBudget(look),
    window: windowOverlaps(look),
    watcher: somethingWatches(look, schedule),
    outlook: watcherSeesAsMuch(look, machine),
    'outside-check': outsideCheck(look, schedule, machine),
    heartbeat: heartbeat(look),
    hooks: hooksInPlace(look, machine),
    spec: specApplies(look),
    power,
    'old-task': oldTasks,
  };
  return Object.entries(findings).flatMap(([id, finding]) => (finding ? [{ id, ...finding }] : []));
}

function transcriptsReadable({ surroundings }: Look): Finding {
  const problem = surroundings.problems.find(({ about }) => about === 'transcripts');
  if (!problem) return ok(`Transcripts are readable in ${surroundings.config.roots.join(', ')}`);
  return (problem.disabling ? fail : warn)(
    problem.text,
    'Run Claude Code once, or set projectsPath to where it keeps its projects.',
  );
}

function sessionAtWork({ decision: { sessions, mission } }: Look): Finding {
  const covered = sessions.filter(({ role, facts }) => (mission ? role === 'watched' : !isGone(facts)));
  const busy = covered.filter(({ status }) => ['working', 'retrying', 'sleeping'].includes(status.state));
  if (busy.length > 0) return ok(`${countText(busy.length, 'session')} at work`);
  return warn('No session is at work', 'Give Claude its task before you leave, or the silence will page you.');
}

function settingsSound({ surroundings: { config } }: Look, { places, platform }: Machine): Finding | null {
  const [problem] = config.problems;
  if (problem) return warn(problem.text, `Mend it in ${places.config}, or under Settings.`);
  const isShared = platform !== 'win32' && ((statOrNull(places.config)?.mode ?? 0) & 0o044) !== 0;
  const hasSecrets = /"(token|apiKey|topic)":"(?!file:|env:)/.test(JSON.stringify(config.written));
  return isShared && hasSecrets
    ? warn('Other users can read the tokens in config.json', `Run: chmod 600 ${places.config}`)
    : null;
}

function pagerBeyondComputer({ surroundings: { pagers, config } }: Look): Finding {
  const broken = pagers.find((pager) => pager.defect());
  if (broken)
    return fail(
      `${broken.name} cannot page: ${broken.defect()}`,
      'Mend its settings, then run: session-watchdog drill',
    );
  if (pagers.length === 0) {
    return fail(
      'No pager reaches beyond this computer',
      'Add your phone under Settings, or run: session-watchdog setup',
    );
  }
  const names = `Pages go to ${pagers.map(({ name }) => name).join(', ')}`;
  const isButtonLockedOut = config.settings.pagers.some(
    (pager) => pager.type === 'ntfy' && pager.token && !pager.ackToken,
  );
  if (!isButtonLockedOut) return ok(names);
  return warn(
    `${names}, but ntfy's Acknowledge button has no token`,
    'Set ackToken, or let everyone write to the topic that ends in -ack.',
  );
}

function shockBudget({ snapshot: { pagers, shocksLeft } }: Look): Finding | null {
  if (!pagers.some(({ shocks }) => shocks)) return null;
  const text = `${shocksLeft} of ${SHOCKS_ALLOWED} shocks are left in the budget`;
  return shocksLeft > 0
    ? ok(text)
    : fail(text, 'Each comes back 8 hours after it was used. Rely on another pager until then.');
}

function windowOverlaps({ decision: { mission, policy, now } }: Look): Finding {
  if (!mission) return warn('No mission is armed', 'Choose "Arm tonight" in the tray, or run: session-watchdog arm');
  const clock = (time: number): string => clockText(time, now, policy.timeZone);
  if (mission.paging)
    return ok(
      `Pages go out from ${mission.paging.start > now ? clock(mission.paging.start) : 'now'} to ${clock(mission.paging.end)}`,
    );
  return fail(
    'The mission ends before the window opens, so nothing will page',
    'Arm for longer, or with "watch from now" (--now).',
  );
}

function somethingWatches({ snapshot: { watcher } }: Look, schedule: ScheduleStatus): Finding {
  if (watcher === 'tray' || watcher === 'watch')
    return ok(`${watcher === 'tray' ? 'The tray app' : 'A terminal'} is watching`);
  const fix = 'Start the tray app with: session-watchdog';
  return schedule.installed
    ? warn('Only the scheduled check is watching, so there is no popup', fix)
    : fail('Nothing is watching', fix);
}

function watcherSeesAsMuch({ snapshot: { watcher }, surroundings }: Look, { places }: Machine): Finding | null {
  const theirs = watcher === 'tray' || watcher === 'watch' ? readOutlook(places.home) : undefined;
  const ours = outlookOf(surroundings);
  const missing =
    theirs && [...ours.roots, ...ours.pagers].find((name) => ![...theirs.roots, ...theirs.pagers].includes(name));
  if (!missing) return null;
  const fix = 'Restart it from this shell, or put full paths and file: secrets in the config.';
  return fail(`The running watchdog does not have ${missing}, which this shell has`, fix);
}

function outsideCheck({ surroundings }: Look, schedule: ScheduleStatus, machine: Machine): Finding {
  const install = 'Run: session-watchdog schedule install';
  if (!schedule.installed) return warn('No outside check: if this app dies, nothing takes over', install);
  const [missing] = missingTargets(machine.places);
  if (missing) return fail(`The outside check runs ${missing}, which is gone`, install);
  const variable = /"env:([^"]+)"/.exec(JSON.stringify(surroundings.config.written))?.[1];
  if (variable) {
    return fail(
      `The outside check cannot read the secret env:${variable}`,
      'Put it in a file, and write file:PATH in the config.',
    );
  }
  if (schedule.runsLoggedOut) return ok(`The outside check runs from ${schedule.scheduler}`);
  if (schedule.scheduler === 'systemd')
    return warn('The outside check stops when you log out', 'Run: loginctl enable-linger');
  return ok(`The outside check runs from ${schedule.scheduler} while you are logged in; locking the screen is fine`);
}

function heartbeat({ surroundings, decision }: Look): Finding {
  const settings = surroundings.config.settings.heartbeat;
  const { error } = decision.state.heartbeat;
  if (!settings)
    return warn(
      'No heartbeat: if this machine sleeps or goes offline, nobody is told',
      'Set up heartbeat under Settings.',
    );
  if (error) return fail(`The heartbeat is failing: ${error}`, 'Check its address and token under Settings.');
  if (settings.type === 'healthchecks' && !settings.apiKey) {
    return warn(
      'The heartbeat cannot be paused, so it will raise its alarm after each night',
      'Give it a read-write apiKey.',
    );
  }
  return ok(`A ${settings.type} heartbeat covers sleep, power and network`);
}

function hooksInPlace({ decision: { mission, policy } }: Look, { places }: Machine): Finding | null {
  const areNeeded =
    (mission?.nudge ?? policy.nudge.enabled) || mission?.spec || policy.drift.enabled || policy.stuckTools.enabled;
  const install = 'Run: session-watchdog hooks install';
  try {
    const { installed, disabled } = new HookInstaller(places).status();
    const [missing] = missingTargets(places);
    if (installed && missing) return fail(`The hooks run ${missing}, which is gone`, install);
    if (installed && !disabled) return ok('The hooks are installed');
    return areNeeded
      ? warn('Unless a project has the hooks, notes reach no session, and nudges need tmux', install)
      : null;
  } catch (error) {
    return areNeeded ? warn(errorText(error), 'Mend that file, then install the hooks.') : null;
  }
}

function specApplies({ decision: { mission, sessions }, surroundings }: Look): Finding | null {
  if (!mission?.spec) return null;
  const problem = surroundings.problems.find(({ about }) => about === 'spec');
  if (problem) return warn(problem.text, 'Arm again with a text file as the spec.');
  if (sessions.some(({ role, facts }) => role === 'watched' && specFor(mission, facts.cwd)))
    return ok(`The work is checked against ${mission.spec}`);
  return warn(
    "The spec is in no watched session's folder, so it applies to none",
    'Arm with the folder that it is for (--project).',
  );
}

async function onPower(machine: Machine): Promise<Finding> {
  switch (await powerSource(machine).catch(() => 'unknown' as const)) {
    case 'mains':
      return ok('On mains power');
    case 'laptop-on-mains':
      return ok('On mains power. Leave the lid open: closing it sleeps the machine, and no app can prevent that');
    case 'battery':
      return fail('On battery', 'Plug in, and leave the lid open.');
    case 'unknown':
      return warn(
        'Cannot tell whether this machine is on mains power',
        'Make sure that it is, and leave the lid open.',
      );
  }
}

async function noOldTask(machine: Machine): Promise<Finding | null> {
  if (machine.platform !== 'win32') return null;
  const tasks = await oldWatchdogTasks(machine);
  if (tasks === null)
    return warn("Cannot tell whether the PowerShell tool's task is still on", 'Look for it in Task Scheduler.');
  if (tasks.length === 0) return ok("The PowerShell tool's task is not running");
  return fail(
    `The PowerShell tool's task "${tasks[0]}" would page too`,
    `Run: schtasks /Change /TN "${tasks[0]}" /DISABLE`,
  );
}
