import type { Host } from '../engine/engine.ts';
import { Resident } from '../engine/resident.ts';
import { describeEvent } from '../report/words.ts';
import { createDemoPlaces, playDemo, removeDemoPlaces } from '../setup/demo.ts';
import { tryRefreshLaunchers } from '../setup/installation.ts';
import type { LogLine } from '../storage/log.ts';
import type { Places } from '../storage/places.ts';
import { clockIn, missionLines, say } from './output.ts';
import { stopSignal, whenStopped } from './signals.ts';

export async function watch(places: Places): Promise<void> {
  const stop = stopSignal();
  tryRefreshLaunchers(places);
  const resident = inTerminal(places, false);
  // A closed terminal or a stray error must not end the watch.
  process.on('uncaughtException', (error) => resident.noteCrash(error));
  const { snapshot, acted, surroundings } = await resident.start();
  say(`Watching ${surroundings.config.roots.join(', ')}. Ctrl-C stops.`, ...missionLines(snapshot));
  if (!acted) say('Another watchdog is running. This one takes over if that one stops.');
  await whenStopped(stop);
  await resident.stop();
}

export async function demoInTerminal(): Promise<void> {
  const stop = stopSignal();
  const places = createDemoPlaces();
  const resident = inTerminal(places, true);
  try {
    await resident.start();
    await playDemo(resident, (text) => say('', `» ${text}`), stop);
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    await resident.stop();
    removeDemoPlaces(places);
  }
}

/** In the demo the terminal stands in for the popup, and there are no pagers. */
function inTerminal(places: Places, isDemo: boolean): Resident {
  let known: string[] = [];
  function print({ timeUtc, events = [], problems = [] }: LogLine): void {
    const time = clockIn(resident.latest?.snapshot ?? { timeZone: null })(timeUtc);
    const news = problems.filter((problem) => !known.includes(problem));
    known = problems;
    say(
      ...[...events.map(describeEvent), ...news.map((problem) => `Problem: ${problem}`)].map(
        (text) => `${time}  ${text}`,
      ),
    );
    if (process.stdout.isTTY && events.some(({ event }) => event === 'page')) process.stdout.write('\x07');
  }
  const host: Host = { role: 'watch', hasPopup: isDemo, onLogLine: print };
  const resident = new Resident(places, host, isDemo ? [] : undefined);
  return resident;
}
