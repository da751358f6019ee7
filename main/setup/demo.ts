import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR, SECOND, utcText } from '../core/time.ts';
import type { Resident } from '../engine/resident.ts';
import { findPlaces, type Places } from '../storage/places.ts';
import { jsonText, replaceFile } from '../storage/text-file.ts';

/** A night's minutes, shrunk to seconds. */
const SETTINGS = { windowStartHour: 0, windowEndHour: 0, graceMinutes: 4 / 60 };
const STEP = 1.2 * SECOND;
const RINGS_FOR = 10 * SECOND;

/** A scratch home that shares nothing with the user's own. */
export function createDemoPlaces(): Places {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'session-watchdog-demo-'));
  const places = findPlaces({}, scratch, scratch);
  replaceFile(places.config, jsonText(SETTINGS), 0o600);
  fs.mkdirSync(path.join(places.claude, 'projects', '-demo-shop'), { recursive: true });
  return places;
}

export function removeDemoPlaces({ userHome }: Places): void {
  fs.rmSync(userHome, { recursive: true, force: true, maxRetries: 3 });
}

/** Plays Claude's part: it only writes a marker and a transcript. What the engine makes of them is its own doing. */
export async function playDemo(
  resident: Resident,
  narrate: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { places, markers, config } = resident.world;
  const transcript = path.join(places.claude, 'projects', '-demo-shop', 'demo.jsonl');
  const pause = (duration: number): Promise<void> => sleep(duration, undefined, { signal });
  const write = (record: object): void =>
    fs.appendFileSync(
      transcript,
      `${JSON.stringify({ ...record, cwd: '/demo/shop', timestamp: utcText(Date.now()) })}\n`,
    );
  const isRinging = (): boolean => resident.latest?.snapshot.incident?.ringing ?? false;
  const until = async (isMet: () => boolean, limit: number): Promise<boolean> => {
    for (const end = Date.now() + limit; !isMet() && Date.now() < end; ) await pause(100);
    return isMet();
  };
  async function work(prompt: string, commands: string[]): Promise<void> {
    write({ type: 'user', turnOrigin: 'human', message: { content: prompt } });
    for (const command of commands) {
      const call = { type: 'tool_use', id: command, name: 'Bash', input: { command } };
      write({ type: 'assistant', message: { content: [call], stop_reason: 'tool_use' } });
      await pause(STEP);
      write({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: command, content: 'ok' }] } });
    }
  }

  narrate('You arm the watchdog and go to bed. Claude gets to work.');
  markers.write(config.read().markerPath, { name: 'Demo night', startedAt: Date.now(), expiresAt: Date.now() + HOUR });
  await work('Fix the cart total', ['npm ci', 'npm test', 'git commit']);

  narrate('The API goes down, and Claude gives up.');
  const text = 'API Error: 529 Overloaded';
  write({
    type: 'assistant',
    isApiErrorMessage: true,
    apiErrorStatus: 529,
    message: { model: '<synthetic>', content: text },
  });
  if (!(await until(isRinging, 15 * SECOND))) throw new Error('The demo outage did not page.');
  await until(() => !isRinging(), RINGS_FOR);

  narrate('You get up and type "continue".');
  await work('continue', ['npm test', 'git push']);
  await resident.submit({ type: 'done', sessionId: null });
  narrate('That was the demo. On a real night the page comes after five minutes.');
  await pause(2 * STEP);
}
