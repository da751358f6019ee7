// Plays the nights of seeds FIRST to LAST on every core, and prints how the watchdog and the plain rule fared.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { brokenPromises, compare } from './oracle.ts';
import { play } from './play.ts';
import { scriptOf } from './script.ts';

const [first = 1, last = 10_000, stride] = process.argv.slice(2).map(Number);

async function playShare() {
  const results = [];
  for (let seed = first; seed <= last; seed += stride) {
    const script = scriptOf(seed);
    const seen = await play(script);
    if (first === last) console.dir({ script, ...seen, writes: null, progress: null }, { depth: 5, breakLength: 200 });
    results.push({ seed, broken: brokenPromises(script, seen), ...compare(script, seen) });
  }
  return results;
}

function column(scores) {
  const sum = (key) => scores.reduce((total, score) => total + score[key], 0);
  const waits = scores.flatMap(({ waits }) => waits).sort((a, b) => a - b);
  const share = (part) => waits[Math.floor(part * (waits.length - 1))];
  return {
    faults: sum('faults'),
    'not paged': sum('faults') - waits.length,
    'of those, revived': sum('revived'),
    'false pages': sum('falsePages'),
    'median min': share(0.5),
    '95th pct min': share(0.95),
  };
}

if (stride) {
  process.send(await playShare());
} else {
  const cores = os.availableParallelism();
  const shares = Array.from({ length: cores }, (_, index) =>
    once(fork(import.meta.filename, [first + index, last, cores].map(String)), 'message'),
  );
  const results = (await Promise.all(shares)).flat(2).filter(Boolean);
  const failed = results.filter(({ broken }) => broken.length > 0);
  for (const { seed, broken } of failed) console.log(`Seed ${seed}: ${broken[0]}`);
  console.table({
    'Session Watchdog': column(results.map(({ ours }) => ours)),
    'The plain rule': column(results.map(({ plain }) => plain)),
  });
  console.log(`Simulation: ${results.length - failed.length} passed, ${failed.length} failed`);
  process.exitCode = failed.length > 0 ? 1 : 0;
}
