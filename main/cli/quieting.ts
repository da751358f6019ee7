import { countText } from '../base/text.ts';
import { durationText, MINUTE } from '../base/time.ts';
import { readConfig } from '../config/loading.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import { expiryOf } from '../core/model/mission-plan.ts';
import type { RunState } from '../core/model/run-state.ts';
import { findCaller, isUnderAgent, runOfCaller } from '../engine/caller.ts';
import { finishForWatcher } from '../engine/done-elsewhere.ts';
import { type CommandResult, command, dryRun, hastyDryRun } from '../engine/once.ts';
import { MarkerFile } from '../storage/marker.ts';
import type { Places } from '../storage/places.ts';
import { isArmedElsewhere } from '../storage/watcher-note.ts';
import { removeQuietly } from '../system/files.ts';
import { clockIn, say } from './output.ts';

// The commands that stop pages. The owner's touch the whole mission, and an agent's only its own run.

export async function disarm(places: Places): Promise<void> {
  const caller = await findCaller(places);
  if (isUnderAgent(caller)) {
    const { runs, mission } = (await dryRun(places)).decision;
    const own = runOfCaller(caller, runs);
    const others = runs.filter((run) => run !== own && run.role === 'watched' && (run.hasWorked || run.pendingFault));
    if (mission && others.length > 0) {
      await give(places, { type: 'leave-out', sessionId: required(own).facts.id, leftOut: true });
      return say(`This run is left out. The mission stays armed for ${countText(others.length, 'unfinished run')}.`);
    }
  }
  const { markerPath, settings } = readConfig(places);
  const { marker } = new MarkerFile(places).read(markerPath);
  // Without the engine's help, which may be frozen.
  removeQuietly(markerPath);
  const { snapshot } = await give(places, { type: 'disarm' });
  if (snapshot.armed) throw new Error(`Still armed: ${markerPath} cannot be deleted.`);
  say(marker && expiryOf(marker, settings) > Date.now() ? 'Disarmed.' : 'Not armed.');
}

export async function acknowledge(places: Places): Promise<void> {
  const only = (await agentsRun(places))?.key;
  const { snapshot } = await give(places, { type: 'ack', by: only ? 'its own agent' : 'the command line', only });
  const covered = snapshot.faults.filter(({ acknowledged, id }) => acknowledged && id === (only ?? id));
  say(...(covered.length > 0 ? covered.map(({ reason }) => `Acknowledged: ${reason}`) : ['Nothing to acknowledge.']));
  if (snapshot.snoozedUntilUtc) say(`Still snoozed until ${clockIn(snapshot)(snapshot.snoozedUntilUtc)}.`);
}

export async function snooze(places: Places, minutes: number | 'off'): Promise<void> {
  const own = await agentsRun(places);
  if (own) {
    await give(places, { type: 'snooze-run', sessionId: own.facts.id, minutes: minutes === 'off' ? 0 : minutes });
    const what = minutes === 'off' ? 'no longer snoozed' : `snoozed for ${durationText(minutes * MINUTE)}`;
    return say(`This run is ${what}. Under an agent, the others stay as they are.`);
  }
  const { snapshot } = await give(places, minutes === 'off' ? { type: 'cancel-snooze' } : { type: 'snooze', minutes });
  const until = snapshot.snoozedUntilUtc;
  if (until) say(`Snoozed until ${clockIn(snapshot)(until)}.`);
  else say(snapshot.armed ? 'The snooze is over.' : 'Not armed, so there is nothing to snooze.');
}

export async function done(places: Places): Promise<void> {
  const [{ decision }, caller] = await Promise.all([dryRun(places), findCaller(places)]);
  if (isArmedElsewhere(places) && (!decision.mission || isUnderAgent(caller)))
    say(await finishForWatcher(places, caller));
  else if (!decision.mission) say('Not armed, so there is nothing to finish.');
  if (!decision.mission) return;
  const own = runOfCaller(caller, decision.runs);
  const sessionId = (isUnderAgent(caller) ? required(own) : own)?.facts.id ?? null;

  const { snapshot } = await give(places, { type: 'done', sessionId });
  const others = snapshot.runs.filter(({ role }) => role === 'watched').length;
  const rest = others > 0 ? `Still watching ${countText(others, 'other')}.` : 'The mission stays armed for new work.';
  say(snapshot.armed ? `This session is finished. ${rest}` : 'The mission is finished. Disarmed.');
}

/** The caller's run, if an agent is calling and a mission is armed. */
async function agentsRun(places: Places): Promise<RunState | undefined> {
  const caller = await findCaller(places);
  if (!isUnderAgent(caller)) return undefined;
  const { runs, mission } = (await hastyDryRun(places)).decision;
  return mission ? required(runOfCaller(caller, runs)) : undefined;
}

function required(own: RunState | undefined): RunState {
  if (own) return own;
  throw new Error("Cannot tell which of the mission's runs this is, so all are still watched.");
}

async function give(places: Places, userCommand: UserCommand): Promise<CommandResult> {
  const carriedOut = await command(places, userCommand);
  if (carriedOut.isPending)
    throw new Error('The running watchdog is not answering. The command waits for it, or for the next check.');
  return carriedOut;
}
