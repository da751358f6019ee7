import fs from 'node:fs';
import { DAY, HOUR } from '../../main/base/time.ts';
import { ago, CLI, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { sampleNight } from '../support/sample-night.ts';
import { compareRuns } from './measure.ts';

const LENGTH = 9 * HOUR;

/** A home whose log has nights of equal size, and is still armed for the last. Each repeats the lines of a real one. */
function homeWithLog(megabytes, nights, lines, cleanUp) {
  const home = new Home(cleanUp).configure({ graceMinutes: 0 }).arm(LENGTH / 60_000);
  const { startedUtc } = JSON.parse(home.read(home.markerPath));
  const perNight = Math.round((megabytes * 2 ** 20 * lines.length) / record.lines(lines).length / nights);
  for (let back = nights - 1; back >= 0; back--) {
    const start = Date.parse(startedUtc) - back * DAY;
    const utc = (share) => new Date(start + share * LENGTH).toISOString();
    const night = Array.from({ length: perNight }, (_, index) => {
      const [line, timeUtc] = [lines[index % lines.length], utc(index / perNight)];
      const events = line.events?.map((event) => (event.sinceUtc ? { ...event, sinceUtc: timeUtc } : event));
      return { ...line, timeUtc, mission: utc(0), expiresUtc: utc(2), events };
    });
    fs.appendFileSync(home.path('.claude-watchdog/watchdog.log.jsonl'), record.lines(night));
  }
  return home;
}

/** Each run of it starts from the same marker and state. */
async function disarming(home) {
  await home.cli('check');
  const copies = [home.markerPath, home.path('.claude-watchdog/state.json')].map((file) => {
    fs.copyFileSync(file, `${file}.armed`);
    return `/bin/cp '${file}.armed' '${file}'`;
  });
  return {
    argv: ['/bin/sh', '-c', `${copies.join(' && ')} && exec "$@"`, 'sh', process.execPath, CLI, 'disarm'],
    env: home.env,
  };
}

/** Ends the mission under a running engine and arms the next, whose run has failed. Gives the seconds to each result. */
async function pageWhileSummingUp(home) {
  const pages = home.program('pavlok');
  fs.copyFileSync(`${home.markerPath}.armed`, home.markerPath);
  const watcher = await home.watch();
  fs.rmSync(home.markerPath);
  await until(() => watcher.out.includes('Disarmed'));
  const began = performance.now();
  home.append('late', [record.prompt(ago(0.5)), record.apiError(Date.now())]);
  home.arm(1);
  const secondsUntil = (probe) => until(probe, 120_000).then(() => (performance.now() - began) / 1000);
  return Promise.all([
    secondsUntil(() => pages().length > 0),
    secondsUntil(() => watcher.out.includes('was disarmed')),
  ]);
}

export async function benchReport(report, cleanUp) {
  const lines = (await sampleNight()).log.filter(({ mission }) => mission);
  const homes = [150, 1.5].map((megabytes) => homeWithLog(megabytes, 30, lines, cleanUp));
  const longer = [150, 1.5].map((megabytes) => homeWithLog(megabytes, megabytes * 60, lines, cleanUp));
  const commands = {
    report: homes.map(({ env }) => ({ argv: [process.execPath, CLI, 'report'], env })),
    'report --json': homes.map(({ env }) => ({ argv: [process.execPath, CLI, 'report', '--json'], env })),
    'report, of many short nights': longer.map(({ env }) => ({ argv: [process.execPath, CLI, 'report'], env })),
    'ending a mission': await Promise.all(homes.map(disarming)),
  };
  for (const [work, pair] of Object.entries(commands)) {
    const [large, small] = compareRuns(3, ...pair);
    const detail = [large, small]
      .map(({ megabytes, cpu }) => `${megabytes.toFixed(0)} MB, ${cpu.toFixed(1)} s`)
      .join(' / ');
    report(`${work}, 150 MB log: memory / a 1.5 MB log`, large.megabytes / small.megabytes, 1.5, detail);
  }
  const [page, summary] = await pageWhileSummingUp(homes[0]);
  const detail = `${page.toFixed(1)} s / ${summary.toFixed(1)} s`;
  report('ending a mission, 150 MB log: time to a page / to the summary', page / summary, 1, detail);
}
