import { countText } from '../base/text.ts';
import type { FaultLineView, Snapshot } from '../contract/snapshot.ts';
import { faultLineText } from '../core/faults/lines.ts';
import type { Outcome } from '../core/paging/outcome.ts';
import { countsText } from '../core/runs/standing.ts';
import { check, dryRun } from '../engine/once.ts';
import { tryRefreshLaunchers } from '../setup/installation.ts';
import type { Places } from '../storage/places.ts';
import { stopSignal } from '../system/signals.ts';
import { clockIn, missionLines, printJson, say, warn } from './output.ts';
import { runLines } from './run-lines.ts';

export async function status(places: Places, { json }: { json?: boolean }): Promise<void> {
  const { snapshot } = await dryRun(places);
  if (json) return printJson(snapshot);

  say(
    countsText(snapshot.counts),
    ...snapshot.faultLines.map((line) => `  ${faultLineText(line)} (${pagesOf(line, snapshot)})`),
  );
  say(...missionLines(snapshot));
  if (snapshot.armed && !snapshot.watcher) say('No engine is running. Only a scheduled check can page.');
  say(snapshot.runs.length > 0 ? 'Runs:' : 'No session in the last 24 hours.', ...runLines(snapshot.runs));
  say(...snapshot.problems.map((problem) => `Problem: ${problem}`));
}

function pagesOf({ pagesSent, acknowledged, nextPageUtc }: FaultLineView, snapshot: Snapshot): string {
  const next = nextPageUtc ? `next at ${clockIn(snapshot)(nextPageUtc)}` : 'no more to come';
  return `${countText(pagesSent, 'page')} sent, ${acknowledged ? 'acknowledged' : next}`;
}

export async function checkOnce(
  places: Places,
  { force = false, json }: { force?: boolean; json?: boolean },
): Promise<void> {
  tryRefreshLaunchers(places);
  const { problems, ...outcome } = await check(places, force, stopSignal());
  if (json) printJson(outcome satisfies Outcome);
  else say(`${outcome.outcome}: ${outcome.reason}`);
  warn(...problems.map((problem) => `Problem: ${problem}`));
  if (['pavlok-error', 'page-failed', 'watchdog-error'].includes(outcome.outcome)) process.exitCode = 1;
}
