import fs from 'node:fs';
import path from 'node:path';
import { countText } from '../base/text.ts';
import { ConfigFile } from '../config/loading.ts';
import type { Order } from '../core/model/inputs.ts';
import { type ArmRequest, expiryOf } from '../core/model/mission-plan.ts';
import { nextTimeOfDay } from '../core/model/paging-hours.ts';
import type { WhenIdle } from '../core/policy.ts';
import { writeMarker } from '../engine/arming.ts';
import type { Look } from '../engine/engine.ts';
import { type Caller, isUnderAgent, whoIsDone } from '../engine/finishing.ts';
import { command, look, type Obeyed } from '../engine/once.ts';
import { thisMachine } from '../setup/machine.ts';
import { checkReadiness } from '../setup/readiness.ts';
import { MarkerFile } from '../storage/marker.ts';
import { expandPath, type Places } from '../storage/places.ts';
import { realPathOf, removeQuietly } from '../system/files.ts';
import { ancestorsOf, listProcesses } from '../system/processes.ts';
import { clockIn, missionLines, readinessLines, say, warn } from './output.ts';
import { runLines } from './run-lines.ts';

export interface ArmOptions {
  hours?: number;
  until?: { hour: number; minute: number };
  now?: boolean;
  project?: string[];
  add?: boolean;
  spec?: string;
  nudge?: boolean;
  restart?: boolean;
  whenIdle?: WhenIdle;
  budget?: number;
}

export async function arm(places: Places, name: string | undefined, options: ArmOptions): Promise<void> {
  const [before, caller] = await Promise.all([look(places), findCaller(places)]);
  const dropped = await armWith(places, before, name, { ...options, add: options.add || isUnderAgent(caller) });

  const armed = await command(places, null);
  const covered = armed.snapshot.runs.filter(({ role }) => role === 'watched');
  const { projects: folders = [], everyFolder } = armed.snapshot.mission ?? {};
  const later = `any that gets a prompt from now on${folders.length > 0 && !everyFolder ? ` in ${folders.join(', ')}` : ''}`;
  say(
    ...missionLines(armed.snapshot),
    `It covers ${countText(covered.length, 'run')}, and ${later}.`,
    ...runLines(covered),
    ...dropped.map((folder) => `No longer watching ${folder}. With --add it would have stayed.`),
  );
  const readiness = await checkReadiness(armed, thisMachine(places));
  say('', 'Before bed:', ...readinessLines(readiness));

  for (const folder of options.project
    ?.map((given) => realPath(given, places))
    .filter((given) => !fs.existsSync(given)) ?? [])
    warn(`WARNING: ${folder} does not exist.`);
  if (readiness.some(({ id, status }) => id === 'watcher' && status === 'fail')) {
    warn('WARNING: NOTHING IS WATCHING. No engine is running and no schedule is installed, so nobody will be paged.');
  }
}

/** Returns the projects that the mission no longer covers. */
export function armWith(
  places: Places,
  before: Look,
  name: string | undefined,
  options: ArmOptions,
): Promise<string[]> {
  const { hours, until, nudge, restart, whenIdle } = options;
  const request: ArmRequest = {
    name,
    hours,
    until: until && nextTimeOfDay(until.hour, until.minute, before.decision.policy.timeZone, Date.now()),
    watchNow: options.now,
    projects: options.project?.map((folder) => realPath(folder, places)),
    adds: options.add,
    spec: options.spec && realPath(options.spec, places),
    nudge,
    restart,
    whenIdle,
    budgetUsd: options.budget,
  };
  return writeMarker(places, before, request);
}

export async function findCaller({ env }: Places): Promise<Caller> {
  return { ancestors: ancestorsOf(process.pid, await listProcesses()), env };
}

/** Sessions report their folder with links resolved. */
function realPath(given: string, places: Places): string {
  return realPathOf(path.resolve(expandPath(given, places)));
}

export async function disarm(places: Places): Promise<void> {
  const { markerPath, settings } = new ConfigFile(places).read();
  const { marker } = new MarkerFile(places).read(markerPath);
  // Before anything that may be slow, and without the engine's help, which may be frozen.
  removeQuietly(markerPath);
  const { snapshot } = await give(places, { type: 'disarm' });
  if (snapshot.armed) throw new Error(`Still armed: ${markerPath} cannot be deleted.`);
  say(marker && expiryOf(marker, settings) > Date.now() ? 'Disarmed.' : 'Not armed.');
}

export async function acknowledge(places: Places): Promise<void> {
  const { snapshot } = await give(places, { type: 'ack', by: 'the command line' });
  const covered = snapshot.faults.filter(({ acknowledged }) => acknowledged);
  say(...(covered.length > 0 ? covered.map(({ reason }) => `Acknowledged: ${reason}`) : ['Nothing to acknowledge.']));
  if (snapshot.snoozedUntilUtc) say(`Still snoozed until ${clockIn(snapshot)(snapshot.snoozedUntilUtc)}.`);
}

export async function snooze(places: Places, minutes: number | 'off'): Promise<void> {
  const { snapshot } = await give(places, minutes === 'off' ? { type: 'cancel-snooze' } : { type: 'snooze', minutes });
  const until = snapshot.snoozedUntilUtc;
  say(
    until
      ? `Snoozed until ${clockIn(snapshot)(until)}.`
      : snapshot.armed
        ? 'The snooze is over.'
        : 'Not armed, so there is nothing to snooze.',
  );
}

export async function done(places: Places): Promise<void> {
  const [{ decision }, caller] = await Promise.all([look(places), findCaller(places)]);
  if (!decision.mission) return say('Not armed, so there is nothing to finish.');
  const who = whoIsDone(caller, decision.runs);
  if ('refusal' in who) throw new Error(who.refusal);

  const { snapshot } = await give(places, { type: 'done', ...who });
  const others = snapshot.runs.filter(({ role }) => role === 'watched').length;
  const rest =
    others > 0 ? `Still watching ${countText(others, 'other')}.` : 'The mission ends unless another follows.';
  say(snapshot.armed ? `This session is finished. ${rest}` : 'The mission is finished. Disarmed.');
}

async function give(places: Places, order: Order): Promise<Obeyed> {
  const obeyed = await command(places, order);
  if (obeyed.isPending)
    throw new Error('The running watchdog is not answering. The order waits for it, or for the next check.');
  return obeyed;
}
