import fs from 'node:fs';
import path from 'node:path';
import type { Order } from '../core/inputs.ts';
import { type ArmRequest, expiryOf } from '../core/marker.ts';
import { countText } from '../core/text.ts';
import { nextTimeOfDay } from '../core/window.ts';
import { writeMarker } from '../engine/arming.ts';
import { whoIsDone } from '../engine/finishing.ts';
import { command, look, type Obeyed } from '../engine/once.ts';
import { thisMachine } from '../setup/machine.ts';
import { checkReadiness } from '../setup/readiness.ts';
import { ConfigFile } from '../storage/config.ts';
import { MarkerFile } from '../storage/marker.ts';
import { expandPath, type Places } from '../storage/places.ts';
import { realPathOf, removeQuietly } from '../system/files.ts';
import { ancestorsOf, listProcesses } from '../system/processes.ts';
import { clockIn, missionLines, readinessLines, say, sessionLines, warn } from './output.ts';

export interface ArmOptions {
  hours?: number;
  until?: { hour: number; minute: number };
  now?: boolean;
  project?: string[];
  spec?: string;
  nudge?: boolean;
  whenIdle?: 'page' | 'notify';
}

export async function arm(places: Places, name: string | undefined, options: ArmOptions): Promise<void> {
  const before = await look(places);
  const { hours, until, nudge, whenIdle } = options;
  const projects = options.project?.map((folder) => realPath(folder, places));
  const request: ArmRequest = {
    name,
    hours,
    until: until && nextTimeOfDay(until.hour, until.minute, before.decision.policy.timeZone, Date.now()),
    watchNow: options.now,
    projects,
    spec: options.spec && realPath(options.spec, places),
    nudge,
    whenIdle,
  };
  writeMarker(places, before, request);

  const armed = await command(places, null);
  const covered = armed.snapshot.sessions.filter(({ role }) => role === 'watched');
  const later = `any that gets a prompt from now on${armed.snapshot.mission?.projects.length ? ` in ${armed.snapshot.mission.projects.join(', ')}` : ''}`;
  say(
    ...missionLines(armed.snapshot),
    `It covers ${countText(covered.length, 'session')}, and ${later}.`,
    ...sessionLines(covered),
  );
  const readiness = await checkReadiness(armed, thisMachine(places));
  say('', 'Before bed:', ...readinessLines(readiness));

  for (const folder of projects?.filter((given) => !fs.existsSync(given)) ?? [])
    warn(`WARNING: ${folder} does not exist.`);
  if (readiness.some(({ id, status }) => id === 'watcher' && status === 'fail')) {
    warn('WARNING: NOTHING IS WATCHING. No engine is running and no schedule is installed, so nobody will be paged.');
  }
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
  say(
    ...(snapshot.faults.length > 0
      ? snapshot.faults.map(({ reason }) => `Acknowledged: ${reason}`)
      : ['Nothing to acknowledge.']),
  );
}

export async function snooze(places: Places, minutes: number): Promise<void> {
  const { snapshot } = await give(places, { type: 'snooze', minutes });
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
  const [{ decision }, table] = await Promise.all([look(places), listProcesses()]);
  if (!decision.mission) return say('Not armed, so there is nothing to finish.');
  const caller = {
    ancestors: ancestorsOf(process.pid, table),
    claimedSessionId: places.env.CLAUDE_CODE_SESSION_ID,
    hasAgentEnvironment: Boolean(places.env.CLAUDECODE || places.env.CLAUDE_CODE_SESSION_ID),
  };
  const who = whoIsDone(caller, decision.sessions);
  if ('refusal' in who) throw new Error(who.refusal);

  const { snapshot } = await give(places, { type: 'done', ...who });
  const others = snapshot.sessions.filter(({ role }) => role === 'watched').length;
  say(
    snapshot.armed
      ? `This session is finished. Still watching ${countText(others, 'other')}.`
      : 'The mission is finished. Disarmed.',
  );
}

async function give(places: Places, order: Order): Promise<Obeyed> {
  const obeyed = await command(places, order);
  if (obeyed.isPending)
    throw new Error('The running watchdog is not answering. The order waits for it, or for the next check.');
  return obeyed;
}
