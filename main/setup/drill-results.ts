import path from 'node:path';
import * as z from 'zod';
import type { DrillReport } from '../contract/readiness.ts';
import type { PassResult } from '../engine/pass-result.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Places } from '../storage/places.ts';
import { tryWriteJson } from '../storage/text-file.ts';
import { readJsonOrNull } from '../system/files.ts';
import { type Finding, fail, fixButton, ok, settingsAt, warn } from './finding.ts';

const RESULTS_KEPT = 50;

/** How one pager fared in its last test. It is `sent` if it cannot answer, or another pager answered first. */
const resultSchema = z.object({
  identity: z.string(),
  at: z.number(),
  outcome: z.enum(['answered', 'sent', 'unanswered', 'failed']),
  detail: z.string(),
});

type Result = z.infer<typeof resultSchema>;
type Drilled = { pagers: Pager[]; places: Places; signal?: AbortSignal };
type Named = Result & { name: string };

const fileIn = ({ home }: Places): string => path.join(home, 'drills.json');
const readResults = (places: Places): Result[] =>
  z.array(resultSchema).safeParse(readJsonOrNull(fileIn(places))).data ?? [];
const namesOf = (pagers: { name: string }[]): string => pagers.map(({ name }) => name).join(', ');

/** Gives a drill its one verdict, and remembers how each pager fared. */
export function concludeDrill(report: DrillReport, { pagers, places, signal }: Drilled, at: number): Finding {
  const results = pagers.flatMap((pager): Named[] => {
    const row = report.results.find((result) => result.pager === pager.name);
    const outcome = row && outcomeOf(row, pager, report, signal?.aborted ?? false);
    return outcome ? [{ name: pager.name, identity: pager.identity, at, outcome, detail: row.detail }] : [];
  });
  // A defect, such as a missing program, is looked for afresh each time.
  const lasting = results.filter((result) => !pagers.find(({ name }) => name === result.name)?.defect());
  remember(lasting, places);
  const verdict = results.length > 0 ? verdictOn(results, 'the test page') : null;
  const cutShort = report.results
    .filter(({ pager, status }) => status === 'unknown' && !results.some(({ name }) => name === pager))
    .map(({ pager }) => ({ name: pager }));
  if (cutShort.length > 0 && (verdict?.status ?? 'ok') === 'ok')
    return warn(`The test was stopped before ${namesOf(cutShort)} had a result`, 'Test again, and let it finish.');
  if (verdict) return verdict;
  return pagers.length === 0
    ? warn('No pager is set up, so the test reached only this computer', 'Add your phone under Settings.')
    : warn(`Nothing was sent to ${namesOf(pagers)}`, 'A pager that only shocks is tested with a real shock.');
}

/** What the last tests showed of the pagers as they are set up now. */
export function lastDrills({ observation, decision }: PassResult, places: Places): Finding | null {
  const known = readResults(places);
  const results = observation.pagers.flatMap(({ name, identity }) =>
    known.filter((result) => result.identity === identity).map((result) => ({ ...result, name })),
  );
  const untested = observation.pagers.filter(
    ({ name, shocks }) => !shocks && !results.some((result) => result.name === name),
  );
  const verdict = results.length > 0 ? verdictOn(results, 'the last test page') : null;
  const hasFailed = (pager: Pager): boolean =>
    results.some(({ name, outcome }) => name === pager.name && outcome === 'failed');
  // The test for all pagers skips one that can only shock, which has its own under Settings.
  const button = observation.pagers.some((pager) => hasFailed(pager) && pager.shocks && !pager.hasGentleSteps)
    ? settingsAt('Waking me')
    : fixButton('Test now', { type: 'drill', target: null });
  if (verdict && verdict.status !== 'ok') return { ...verdict, button };
  if (untested.length > 0)
    return warn(`No test page has been sent to ${namesOf(untested)}`, 'Run: session-watchdog drill', button);
  return verdict && ok(`${verdict.text} (${decision.desktopClock(Math.max(...results.map(({ at }) => at)))})`);
}

export function tookTestPageSince(time: number, pager: Pager, places: Places): boolean {
  return readResults(places).some(
    ({ identity, at, outcome }) => identity === pager.identity && at > time && outcome !== 'failed',
  );
}

/** How a pager fared in a drill. Null if it was not tried. */
function outcomeOf(
  { status }: DrillReport['results'][number],
  { name, poll, isPrompt }: Pager,
  { acknowledgedBy, results }: DrillReport,
  wasCutShort: boolean,
): Result['outcome'] | null {
  if (acknowledgedBy === name) return 'answered';
  if (status === 'failed' || status === 'retry') return 'failed';
  // A program that rings until it is stopped gives no result of its own.
  if (status === 'unknown' && !isPrompt && (acknowledgedBy || wasCutShort)) return acknowledgedBy ? 'sent' : null;
  if (status === 'unknown') return 'failed';
  if (status !== 'delivered') return null;
  return poll && !results.some(({ pager }) => pager === acknowledgedBy) ? 'unanswered' : 'sent';
}

/** A drill's verdict, which is that of its worst result. */
function verdictOn(results: Named[], page: string): Finding {
  const those = (wanted: Result['outcome']): Named[] => results.filter(({ outcome }) => outcome === wanted);
  const [failed, unanswered, answered] = [those('failed'), those('unanswered'), those('answered')];
  if (failed.length > 0) {
    const causes = failed.map(({ name, detail }) => `${name} did not take ${page}: ${detail}`);
    return fail(causes.join('; '), 'Mend its settings, and test it again.');
  }
  if (unanswered.length > 0) {
    return warn(
      `Nobody answered ${page} from ${namesOf(unanswered)}, so it may not wake you`,
      'Test again, and acknowledge it on the phone.',
    );
  }
  return answered.length > 0
    ? ok(`You answered ${page} from ${namesOf(answered)}`)
    : ok(`${namesOf(results)} took ${page}, but cannot say whether it would wake you`);
}

function remember(results: Named[], places: Places): void {
  if (results.length === 0) return;
  const older = readResults(places).filter((old) => !results.some(({ identity }) => identity === old.identity));
  tryWriteJson(fileIn(places), [...older, ...results.map(({ name, ...result }) => result)].slice(-RESULTS_KEPT));
}
