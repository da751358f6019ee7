import { once } from 'node:events';
import { foldersOf } from '../config/loading.ts';
import type { Frontend } from '../engine/engine.ts';
import { EngineLoop } from '../engine/loop.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { describeEvent } from '../report/words.ts';
import { createDemoPlaces, playDemo, removeDemoPlaces } from '../setup/demo.ts';
import { tryRefreshLaunchers } from '../setup/installation.ts';
import type { LogLine } from '../storage/log.ts';
import type { Places } from '../storage/places.ts';
import { KeepAwake } from '../system/keep-awake.ts';
import { stopSignal } from '../system/signals.ts';
import { pagingHoursText } from '../views/paging-line.ts';
import { NonBlockingWriter } from './non-blocking-writer.ts';
import { clockIn, missionLines, printable } from './output.ts';

const terminal = new NonBlockingWriter(process.stdout.fd);

function show(...lines: string[]): void {
  for (const line of lines) terminal.print(printable(line));
}

export async function watch(places: Places): Promise<void> {
  const stop = stopSignal();
  tryRefreshLaunchers(places);
  const loop = inTerminal(places, false);
  // A closed terminal or a stray error must not end the watch.
  process.on('uncaughtException', (error) => loop.noteCrash(error));
  const awake = new KeepAwake((reason) =>
    show(`This machine cannot be kept awake, so see that it does not sleep: ${reason}`),
  );
  loop.once('pass', greet).on('pass', ({ decision }) => awake.set(decision.mission !== null));
  // A first pass that fails is printed with the log's problems, and the next pass tries again.
  loop.start().catch(() => {});
  await once(stop, 'abort');
  await loop.stop();
  awake.set(false);
}

function greet({ snapshot, acted, observation: { config } }: PassResult): void {
  show(`Watching ${foldersOf(config.roots).join(', ')}. Ctrl-C stops.`, ...missionLines(snapshot));
  if (!snapshot.paging) show(`A mission pages ${pagingHoursText(config.settings)}.`);
  if (!acted) show('Another watchdog is running. This one takes over if that one stops.');
}

export async function demoInTerminal(): Promise<void> {
  const stop = stopSignal();
  const places = createDemoPlaces();
  const loop = inTerminal(places, true);
  try {
    await loop.start();
    await playDemo(loop, (text) => show('', `» ${text}`), stop);
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    await loop.stop();
    removeDemoPlaces(places);
  }
}

/**
 * An engine that shows its log in the terminal. In the demo the terminal stands in for the tray and its popup, and
 * there are no pagers.
 */
function inTerminal(places: Places, isDemo: boolean): EngineLoop {
  let known: string[] = [];
  function print({ timeUtc, events = [], problems = [] }: LogLine): void {
    const time = clockIn({ timeZone: loop.latest?.decision.policy.timeZone ?? null })(timeUtc);
    const news = problems.filter((problem) => !known.includes(problem));
    known = problems;
    for (const event of events) if (event.event !== 'run') show(`${time}  ${describeEvent(event)}`);
    for (const problem of news) show(`${time}  Problem: ${problem}`);
    if (process.stdout.isTTY && events.some(({ event }) => event === 'page')) terminal.print('\x07');
  }
  const frontend: Frontend = { role: isDemo ? 'tray' : 'watch', hasPopup: isDemo, onLogLine: print };
  const loop = new EngineLoop(places, frontend, isDemo ? [] : undefined);
  return loop;
}
