import { countText } from '../base/text.ts';
import { SECOND } from '../base/time.ts';
import type { DrillReport } from '../contract/readiness.ts';
import { command, dryRun } from '../engine/once.ts';
import { runDrill } from '../setup/drill.ts';
import { thisMachine } from '../setup/machine.ts';
import { probeServices } from '../setup/probe-services.ts';
import { checkReadiness } from '../setup/readiness.ts';
import type { Places } from '../storage/places.ts';
import { readSavedState } from '../storage/state-store.ts';
import { stopSignal } from '../system/signals.ts';
import { printJson, readinessLines, say } from './output.ts';
import { verdictLines } from './verdict-lines.ts';

export async function doctor(places: Places, { json, all }: { json?: boolean; all?: boolean }): Promise<void> {
  const seen = await dryRun(places);
  const probed = await probeServices(seen, places, { withHeartbeat: true });
  const report = await checkReadiness(seen, thisMachine(places), probed);
  const { verdict, warnings, passed, limits } = report;
  const checks = [...warnings, ...passed].map(({ id, status, text, fix }) => ({ id, status, text, fix }));
  if (json) return printJson({ ready: verdict.status !== 'fail', verdict: verdict.text, checks, limits });
  say(...verdictLines(report, all));
  if (!all) say('', `${countText(passed.length, 'check')} passed. To see them, add --all.`);
}

interface DrillOptions {
  shock?: boolean;
  wait: number;
  json?: boolean;
}

export async function drill(places: Places, { shock = false, wait, json }: DrillOptions): Promise<void> {
  const { pagers } = (await dryRun(places)).observation;
  if (pagers.length === 0) throw new Error('There is no pager to test. Add one with: session-watchdog setup');

  const shown = new Set<string>();
  function show({ results, running }: DrillReport): void {
    for (const { pager, status, detail } of results) {
      const line = `  ${pager}: ${status === 'retry' ? 'failed' : status}${detail && ` (${detail})`}`;
      if (status === 'sending' || shown.has(line)) continue;
      shown.add(line);
      say(line);
      const canAcknowledge =
        running && status === 'delivered' && pagers.some(({ name, poll }) => name === pager && poll);
      if (canAcknowledge) say(`    Acknowledge it there within ${wait} s.`);
    }
  }

  if (!json) say(`Sending a test page${shock ? ', with shocks' : ''}.`);
  const report = await runDrill({
    places,
    pagers,
    mayShock: shock,
    waitMs: wait * SECOND,
    signal: stopSignal(),
    userCommand: (userCommand) => command(places, userCommand),
    savedState: () => readSavedState(places),
    isAnsweredHere: (startedAt) => (readSavedState(places)?.answeredAt ?? 0) >= startedAt,
    onReport: json ? () => {} : show,
  });
  const { results, acknowledgedBy, verdict } = report;
  if (json) printJson({ results, acknowledgedBy, verdict });
  else say(acknowledgedBy ? `Acknowledged from ${acknowledgedBy}.` : 'Not acknowledged.');
  if (verdict && !json) say('', ...readinessLines([verdict]));
  const hasFailed = ({ status }: DrillReport['results'][number]): boolean =>
    status === 'retry' || status === 'failed' || (status === 'unknown' && !report.acknowledgedBy);
  if (report.results.some(hasFailed)) process.exitCode = 1;
}
