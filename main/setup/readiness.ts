import { DEFAULT_AGENT } from '../agents/kinds.ts';
import { errorText } from '../base/text.ts';
import { zoneName } from '../base/time.ts';
import { foldersOf } from '../config/loading.ts';
import type { ReadinessReport } from '../contract/readiness.ts';
import { type Decision, decide } from '../core/decide.ts';
import { specFor } from '../core/judging/drift.ts';
import { planMission } from '../core/model/mission-plan.ts';
import { SHOCKS_ALLOWED } from '../core/paging/shock-budget.ts';
import { locationOf } from '../core/session/facts.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { linuxDisplay } from '../system/display.ts';
import { statOrNull } from '../system/files.ts';
import { pagingHoursText, pagingLine } from '../views/paging-line.ts';
import { lastDrills } from './drill-results.ts';
import { type Finding, fail, fixButton, ok, settingsAt, warn } from './finding.ts';
import { extensionInstallers, hookInstaller } from './hooks.ts';
import { hostFindings } from './host-readiness.ts';
import { missingTargets } from './installation.ts';
import { checkLimits } from './limit-readiness.ts';
import { type Machine, oldWatchdogTasks, type PowerSource, powerSource } from './machine.ts';
import { type Probed, probeSparingly } from './probe-services.ts';
import { runsInReach } from './reach.ts';
import { askingFindings, workFindings } from './run-readiness.ts';
import { type ScheduleStatus, scheduleStatus } from './schedule.ts';
import { heartbeat, judgeAnswers, pagerBeyondComputer, pagersAnswer } from './service-readiness.ts';
import { sumUp } from './verdict.ts';
import { serviceStatus } from './watch-service.ts';
import { serviceLasts, somethingWatches, watcherSeesAsMuch } from './watcher-readiness.ts';

/** Whether the night will survive. A check that cannot tell says so. Unless given, services are probed as for a window. */
export async function checkReadiness(pass: PassResult, machine: Machine, given?: Probed): Promise<ReadinessReport> {
  const [probed, judge, schedule, service, power, oldTasks, reach] = await Promise.all([
    given ?? probeSparingly(pass, machine.places),
    judgeAnswers(pass),
    scheduleStatus(machine),
    serviceStatus(machine),
    powerSource(machine),
    noOldTask(machine),
    runsInReach(pass, machine.places),
  ]);
  const drilled = lastDrills(pass, machine.places);
  const tonight = asIfArmed(pass.decision);
  const { limits, findings: limitFindings } = checkLimits(pass, tonight, machine.places);
  const findings: Record<string, Finding | null> = {
    transcripts: transcriptsReadable(pass),
    ...hostFindings(pass),
    ...workFindings(pass.decision, tonight),
    ...limitFindings,
    ...askingFindings(pass.decision),
    settings: settingsSound(pass, machine),
    pager: pagerBeyondComputer(pass, drilled),
    drill: drilled?.status === 'fail' ? null : drilled,
    'pager-answers': pagersAnswer(pass, probed.failures, machine.places),
    'shock-budget': shockBudget(pass),
    window: windowOverlaps(pass),
    watcher: somethingWatches(pass, schedule, service, machine),
    service: serviceLasts(service, machine),
    popup: popupComesOnTop(machine),
    environment: watcherSeesAsMuch(pass, service, machine),
    'outside-check': outsideCheck(pass, schedule, machine),
    heartbeat: heartbeat(pass, probed.failures),
    judge,
    hooks: hooksInPlace(pass, machine),
    ...reach,
    plan: planIsUsable(pass),
    spec: specApplies(pass),
    power: POWER_FINDINGS[power],
    'old-task': oldTasks,
  };
  const checks = Object.entries(findings).flatMap(([id, finding]) => (finding ? [{ id, ...finding }] : []));
  return sumUp(checks, limits, probed.isUnderWay);
}

function transcriptsReadable({ observation }: PassResult): Finding | null {
  if (observation.config.roots.length === 0) return null;
  const problem = observation.problems.find(({ about }) => about === 'transcripts');
  if (!problem) return ok(`Transcripts are readable in ${foldersOf(observation.config.roots).join(', ')}`);
  return (problem.disabling ? fail : warn)(
    problem.text,
    problem.cure ?? 'Run your agent once, or give its transcript folder in the settings.',
    settingsAt('What to watch'),
  );
}

function asIfArmed(decision: Decision): Decision {
  const { mission, state, facts, policy, now } = decision;
  if (mission) return decision;
  const marker = { ...planMission({}, null, policy, now), modifiedAt: now };
  return decide(state, { ...facts, marker, inputs: [], runner: { ...facts.runner, mode: 'command' } }, policy, now);
}

function settingsSound({ observation: { config } }: PassResult, { places, platform }: Machine): Finding | null {
  const [problem] = config.problems;
  if (problem) return warn(problem.text, `Mend it in ${places.config}, or under Settings.`, settingsAt('Waking me'));
  const isShared = platform.hasFileModes && ((statOrNull(places.config)?.mode ?? 0) & 0o044) !== 0;
  const hasSecrets = /"(token|apiKey|topic)":"(?!file:|env:)|:\/\/[^/"]*@/.test(JSON.stringify(config.written));
  if (!isShared || !hasSecrets) return null;
  const button = fixButton('Make it private', { type: 'protect-config' });
  return warn('Other users can read the tokens in config.json', `Run: chmod 600 ${places.config}`, button);
}

function shockBudget({ snapshot: { pagers, shocksLeft }, observation }: PassResult): Finding | null {
  if (!observation.config.settings.wristband) {
    const button = fixButton('Switch it on', { type: 'set', path: ['wristband'], value: true });
    return warn('The wristband is switched off', 'To use it again, set wristband to true.', button);
  }
  if (!pagers.some(({ shocks }) => shocks)) return null;
  const text = `${shocksLeft} of ${SHOCKS_ALLOWED} shocks are left in the budget`;
  return shocksLeft > 0
    ? ok(text)
    : fail(text, 'Each comes back 8 hours after it was used. Rely on another pager until then.');
}

function windowOverlaps({ decision: { mission, desktopClock: clock, policy, now }, snapshot }: PassResult): Finding {
  if (!mission)
    return warn(
      `Not armed. Once armed, it can wake you ${pagingHoursText(policy)}`,
      'Choose "Arm tonight" in the tray, or run: session-watchdog arm',
      fixButton('Arm tonight', { type: 'arm' }),
    );
  if (mission.paging && snapshot.snoozedUntilUtc) {
    const button = fixButton('Cancel the snooze', { type: 'cancel-snooze' });
    return warn(pagingLine(snapshot, clock), 'Run: session-watchdog snooze off', button);
  }
  if (mission.paging)
    return ok(
      `It can wake you from ${mission.paging.start > now ? clock(mission.paging.start) : 'now'} to ${clock(mission.paging.end)} (${zoneName(snapshot.timeZone)})`,
    );
  return fail(
    'The watch ends before your night begins, so nothing will wake you',
    'Arm for longer, or with "watch from now" (--now).',
    fixButton('Arm for the night', { type: 'arm' }),
  );
}

function popupComesOnTop({ places }: Machine): Finding | null {
  if (linuxDisplay(places.env) !== 'wayland') return null;
  return warn(
    'Without XWayland, the popup cannot come on top of other windows',
    'Install or switch on XWayland, then start the tray app again.',
  );
}

function outsideCheck({ observation }: PassResult, schedule: ScheduleStatus, machine: Machine): Finding {
  const install = 'Run: session-watchdog schedule install';
  const button = fixButton('Keep watching if it does', { type: 'switch', name: 'schedule', on: true });
  if (!schedule.installed) return warn('If this app dies, nothing takes over', install, button);
  const [missing] = missingTargets(machine.places);
  if (missing)
    return fail(`If this app dies, the check that takes over runs ${missing}, which is gone`, install, button);
  const variable = /"env:([^"]+)"/.exec(JSON.stringify(observation.config.written))?.[1];
  if (variable) {
    return fail(
      `If this app dies, the check that takes over cannot read the secret env:${variable}`,
      'Put it in a file, and write file:PATH in the config.',
      settingsAt('Waking me'),
    );
  }
  if (schedule.runsLoggedOut) return ok(`If this app dies, a check from ${schedule.scheduler} takes over`);
  if (schedule.scheduler === 'systemd')
    return warn('Once you log out, nothing takes over from this app', 'Run: loginctl enable-linger');
  return ok(`If this app dies while you are logged in, a check from ${schedule.scheduler} takes over`);
}

function hooksInPlace(
  { decision: { mission, policy, runs, facts }, observation }: PassResult,
  { places }: Machine,
): Finding | null {
  const answersDialogs =
    policy.whenAsked === 'decline' || policy.mayAllow || facts.pagers.some(({ choices }) => choices);
  const areNeeded =
    answersDialogs || policy.nudge.enabled || mission?.spec || policy.drift.enabled || policy.stuckTools.enabled;
  const install = 'Run: session-watchdog hooks install';
  const button = fixButton('Connect the agents', { type: 'switch', name: 'hooks', on: true });
  try {
    const { installed, disabled, answers, allows } = hookInstaller(places).status();
    const [missing] = missingTargets(places);
    if (installed && missing) return fail(`The agents are connected to ${missing}, which is gone`, install, button);
    const isInUse = (id: string): boolean => runs.some(({ facts }) => facts.agent.id === id);
    const others = extensionInstallers(places).filter(({ agent }) => isInUse(agent.id));
    const lacking = others.find(({ installer }) => !installer.status().installed);
    const idle = others.find(({ installer }) => installer.status().disabled);
    if (areNeeded && lacking)
      return warn(`${lacking.agent.name} is not connected, so no message reaches it`, install, button);
    if (areNeeded && idle)
      return warn(
        `${idle.agent.name} is set to run no hooks, so no message reaches it`,
        'Switch them on in its settings.',
      );
    if (!observation.config.roots.some(({ agent }) => agent === DEFAULT_AGENT)) return null;
    if (answersDialogs && !answers && !disabled)
      return warn(
        `${DEFAULT_AGENT.name} is not connected, so what it asks can be answered only in its terminal`,
        install,
        button,
      );
    if (policy.mayAllow && answers && !allows)
      return warn(`${DEFAULT_AGENT.name} was connected without the right to allow a command`, install, button);
    if (installed && !disabled) return ok(`${DEFAULT_AGENT.name} is connected, by its hooks`);
    return areNeeded
      ? warn(`${DEFAULT_AGENT.name} is not connected, so messages reach it only in tmux`, install, button)
      : null;
  } catch (error) {
    return areNeeded ? warn(errorText(error), `Mend that file. ${install}`) : null;
  }
}

function planIsUsable({ decision: { mission }, observation }: PassResult): Finding | null {
  if (!mission?.plan) return null;
  const problem = observation.problems.find(({ about }) => about === 'plan');
  return problem ? warn(problem.text, 'Mend it, or arm again with another plan.') : ok('The plan has task boxes');
}

function specApplies({ decision: { mission, runs }, observation }: PassResult): Finding | null {
  if (!mission?.spec) return null;
  const problem = observation.problems.find(({ about }) => about === 'spec');
  if (problem) return warn(problem.text, 'Arm again with a text file as the spec.');
  if (runs.some(({ role, facts }) => role === 'watched' && specFor(mission, locationOf(facts))))
    return ok(`The work is checked against ${mission.spec}`);
  return warn(
    "The spec is in no watched session's folder, so it applies to none",
    'Arm with the folder that it is for (--project).',
  );
}

const POWER_FINDINGS: Record<PowerSource, Finding> = {
  mains: ok('On mains power'),
  'laptop-on-mains': ok('On mains power. Leave the lid open, or the machine will sleep'),
  battery: fail('On battery', 'Plug in, and leave the lid open.'),
  unknown: warn('Cannot tell whether this machine is on mains power', 'Make sure that it is, and leave the lid open.'),
};

async function noOldTask(machine: Machine): Promise<Finding | null> {
  if (!machine.platform.scheduledTasks) return null;
  const tasks = await oldWatchdogTasks(machine);
  if (tasks === null)
    return warn("Cannot tell whether the PowerShell tool's task is still on", 'Look for it in Task Scheduler.');
  if (tasks.length === 0) return ok("The PowerShell tool's task is not running");
  return fail(
    `The PowerShell tool's task "${tasks[0]}" would page too`,
    `Run: schtasks /Change /TN "${tasks[0]}" /DISABLE`,
  );
}
