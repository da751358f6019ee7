import fs from 'node:fs';
import path from 'node:path';
import { countText } from '../base/text.ts';
import { readConfig } from '../config/loading.ts';
import { nextTimeOfDay } from '../core/model/paging-hours.ts';
import type { WhenIdle } from '../core/policy.ts';
import { isOnOtherHost, splitHost } from '../core/session/host.ts';
import { writeMarker } from '../engine/arming.ts';
import { findCaller, isUnderAgent } from '../engine/caller.ts';
import { command, dryRun } from '../engine/once.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { thisMachine } from '../setup/machine.ts';
import { probeServices } from '../setup/probe-services.ts';
import { checkReadiness } from '../setup/readiness.ts';
import { expandPath, type Places } from '../storage/places.ts';
import { realPathOf } from '../system/files.ts';
import { missionLines, say, warn } from './output.ts';
import { runLines } from './run-lines.ts';
import { verdictLines } from './verdict-lines.ts';

export interface ArmOptions {
  hours?: number;
  until?: { hour: number; minute: number };
  now?: boolean;
  project?: string[];
  add?: boolean;
  spec?: string;
  plan?: string;
  nudge?: boolean;
  restart?: boolean;
  whenIdle?: WhenIdle;
  budget?: number;
  armedBy?: 'run';
}

export async function arm(places: Places, name: string | undefined, options: ArmOptions): Promise<void> {
  const [before, caller] = await Promise.all([dryRun(places), findCaller(places)]);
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
  const readiness = await checkReadiness(armed, thisMachine(places), await probeServices(armed, places));
  say('', ...verdictLines(readiness));

  for (const folder of options.project?.map((given) => givenPath(given, places)) ?? [])
    if (!isOnOtherHost(folder) && !fs.existsSync(folder)) warn(`WARNING: ${folder} does not exist.`);
  if (readiness.warnings.some(({ id, status }) => id === 'watcher' && status === 'fail')) {
    warn('WARNING: NOTHING IS WATCHING. No engine is running and no schedule is installed, so nobody will be paged.');
  }
}

/** Returns the projects that the mission no longer covers. */
export function armWith(
  places: Places,
  before: PassResult,
  name: string | undefined,
  options: ArmOptions,
): Promise<string[]> {
  const { hours, until, nudge, restart, whenIdle } = options;
  return writeMarker(places, before, {
    name,
    hours,
    until: until && nextTimeOfDay(until.hour, until.minute, before.decision.policy.timeZone, Date.now()),
    watchNow: options.now,
    projects: options.project?.map((folder) => givenPath(folder, places)),
    adds: options.add,
    spec: options.spec && givenPath(options.spec, places),
    plan: options.plan && givenPath(options.plan, places),
    nudge,
    restart,
    whenIdle,
    budgetUsd: options.budget,
    armedBy: options.armedBy,
  });
}

/** A path with its links resolved, as sessions report their folders. One on another host is resolved there. */
export function givenPath(given: string, places: Places): string {
  const { hostId } = splitHost(given);
  const isThere = readConfig(places).settings.hosts.some(({ name }) => name === hostId);
  return isThere ? given : realPathOf(path.resolve(expandPath(given, places)));
}
