import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent, DemoRecords, Root } from '../agents/agent.ts';
import { AGENTS, DEFAULT_AGENT } from '../agents/kinds.ts';
import { listText } from '../base/text.ts';
import { HOUR, SECOND, utcText } from '../base/time.ts';
import type { EngineLoop } from '../engine/loop.ts';
import { findPlaces, type Places } from '../storage/places.ts';
import { jsonText, replaceFile } from '../storage/text-file.ts';

/** A night's minutes, shrunk to seconds. */
const SETTINGS = { windowStartHour: 0, windowEndHour: 0, graceMinutes: 4 / 60 };
const STEP = 1.2 * SECOND;
const RINGS_FOR = 10 * SECOND;
const PROJECTS = ['shop', 'ledger', 'docs'];

/** A scratch home that shares nothing with the user's own. */
export function createDemoPlaces(): Places {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'session-watchdog-demo-'));
  const places = findPlaces({}, scratch, scratch);
  // Not their usual folders, where a session without a process would have crashed.
  const folderOf = ({ id }: Agent): string[] => [path.join(scratch, id)];
  const others = AGENTS.filter((agent) => agent !== DEFAULT_AGENT);
  const agents = Object.fromEntries(others.map((agent) => [agent.id, { folders: folderOf(agent) }]));
  replaceFile(places.config, jsonText({ ...SETTINGS, agents }), 0o600);
  for (const folder of [DEFAULT_AGENT.roots(places)[0], ...others.flatMap(folderOf)])
    fs.mkdirSync(folder, { recursive: true });
  return places;
}

export function removeDemoPlaces({ userHome }: Places): void {
  fs.rmSync(userHome, { recursive: true, force: true, maxRetries: 3 });
}

/** Plays the agents' parts: it only writes a marker and transcripts. What the engine makes of them is its own doing. */
export async function playDemo(loop: EngineLoop, narrate: (text: string) => void, signal: AbortSignal): Promise<void> {
  const { markers, config } = loop.world;
  const pause = (duration: number): Promise<void> => sleep(duration, undefined, { signal });
  const isRinging = (): boolean => loop.latest?.snapshot.incident?.ringing ?? false;
  const until = async (isMet: () => boolean, limit: number): Promise<boolean> => {
    for (const end = Date.now() + limit; !isMet() && Date.now() < end; ) await pause(100);
    return isMet();
  };
  async function work({ records, write }: Player, prompt: string, commands: string[]): Promise<void> {
    write(records.prompt(prompt));
    for (const command of commands) {
      write(records.call(command, command));
      await pause(STEP);
      write(records.result(command));
    }
  }

  markers.write(config.read().markerPath, { name: 'Demo night', startedAt: Date.now(), expiresAt: Date.now() + HOUR });
  const players = config.read().roots.flatMap((root, index) => playerIn(root, `/demo/${PROJECTS[index]}`) ?? []);
  const [unlucky] = players;
  if (!unlucky) throw new Error('No agent can play the demo.');
  const names = listText(players.map(({ name }) => name));
  narrate(`You arm the watchdog and go to bed. ${names} get to work.`);
  await Promise.all(players.map((player) => work(player, 'Fix the totals', ['npm ci', 'npm test', 'git commit'])));

  narrate(`${unlucky.name}'s API goes down, and it gives up. The others work on.`);
  for (const { records, write } of players.slice(1)) write(records.call('build', 'npm run build'));
  unlucky.write(unlucky.records.outage());
  if (!(await until(isRinging, 15 * SECOND))) throw new Error('The demo outage did not page.');
  await until(() => !isRinging(), RINGS_FOR);

  narrate('You get up and type "continue".');
  await work(unlucky, 'continue', ['npm test', 'git push']);
  await loop.submit({ type: 'done', sessionId: null });
  narrate('That was the demo. On a real night the page comes after five minutes.');
  await pause(2 * STEP);
}

interface Player {
  name: string;
  records: DemoRecords;
  write(records: object[]): void;
}

function playerIn({ path: root, agent: { name, demo: records } }: Root, cwd: string): Player | null {
  if (!records) return null;
  const transcript = path.join(root, records.file);
  const write: Player['write'] = (written) => {
    const timestamp = utcText(Date.now());
    fs.appendFileSync(transcript, written.map((record) => `${JSON.stringify({ ...record, timestamp })}\n`).join(''));
  };
  fs.mkdirSync(path.dirname(transcript), { recursive: true });
  write(records.start(cwd));
  return { name, records, write };
}
