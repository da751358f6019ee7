// Plays the nights of seeds FIRST to LAST on every core, and prints how the watchdog and the plain rule fared.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { brokenPromises } from './oracle.ts';
import { play } from './play.ts';
import { printScores, scoresOf } from './scores.ts';
import { scriptOf } from './script.ts';

const [first = 1, last = 10_000, stride] = process.argv.slice(2).map(Number);

async function playShare() {
  const results = [];
  for (let seed = first; seed <= last; seed += stride) {
    const script = scriptOf(seed);
    const seen = await play(script);
    if (first === last) console.dir({ script, ...seen, writes: null, progress: null }, { depth: 5, breakLength: 200 });
    const [broken] = brokenPromises(script, seen);
    if (broken) console.log(`Seed ${seed}: ${broken}`);
    results.push({ broken, ...scoresOf(script, seen) });
  }
  return results;
}

if (stride) {
  process.send(await playShare());
} else {
  // Nearly all that a night allocates is garbage at once.
  const execArgv = [...process.execArgv, '--min-semi-space-size=32', '--max-semi-space-size=32'];
  const cores = os.availableParallelism();
  const shares = Array.from({ length: cores }, (_, index) =>
    once(fork(import.meta.filename, [first + index, last, cores].map(String), { execArgv }), 'message'),
  );
  const results = (await Promise.all(shares)).flat(2).filter(Boolean);
  const failed = results.filter(({ broken }) => broken);
  printScores(results);
  console.log(`Simulation: ${results.length - failed.length} passed, ${failed.length} failed`);
  process.exitCode = failed.length > 0 ? 1 : 0;
}
