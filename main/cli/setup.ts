import readline from 'node:readline';
import { renderUnicodeCompact } from 'uqr';
import { errorText } from '../base/text.ts';
import { clockText, zoneName } from '../base/time.ts';
import { editConfig } from '../config/editor.ts';
import { ConfigFile } from '../config/loading.ts';
import { RESTARTING } from '../config/settings.ts';
import { findCaller, isUnderAgent } from '../engine/caller.ts';
import { dryRun } from '../engine/once.ts';
import {
  addNtfyHeartbeat,
  addNtfyPager,
  introduce,
  RECOMMENDED_WHEN_IDLE,
  USUAL_NTFY_SERVER,
} from '../setup/first-run.ts';
import { type Machine, thisMachine } from '../setup/machine.ts';
import { remedyPresetOf, remedyPresetOptions, setRemedyPreset } from '../setup/remedy-presets.ts';
import { parseSleepHours } from '../setup/sleep-hours.ts';
import { readSwitches, setSwitch } from '../setup/switches.ts';
import type { Places } from '../storage/places.ts';
import { pagingHoursText } from '../views/paging-line.ts';
import { say, warn } from './output.ts';
import { type Ask, pairTelegram } from './pairing.ts';
import { drill } from './readiness.ts';

/** The first run, in a terminal. Every step can be skipped, and one that fails does not stop the next. */
export async function setup(places: Places): Promise<void> {
  // Its answers give rights that only the owner may give.
  if (isUnderAgent(await findCaller(places)))
    throw new Error('Set-up is for the owner. Run it in a terminal of your own.');
  const terminal = readline.createInterface({ input: process.stdin });
  const answers = terminal[Symbol.asyncIterator]();
  async function ask(question: string): Promise<string | null> {
    process.stdout.write(`\n${question} `);
    const { done, value } = await answers.next();
    return done ? null : value.trim();
  }
  // Input that has run out agrees to nothing.
  async function offer(question: string, usual: 'y' | 'n', step: () => Promise<unknown>): Promise<void> {
    const answer = await ask(`${question} ${usual === 'y' ? '[Y/n]' : '[y/N]'}`);
    if (answer !== null && /^y/i.test(answer || usual)) await step().catch((error) => warn(errorText(error)));
  }

  await askPagingHours(places, ask);
  const first = await dryRun(places);
  const { transcripts, pavlok } = introduce(first, places);
  const { pagers, heartbeat } = first.observation.config.settings;
  say('', transcripts, ...(pavlok ? [pavlok] : []));

  await offer('Page your phone through the free ntfy app?', pagers.length > 0 ? 'n' : 'y', async () => {
    const server = (await ask(`Server [${USUAL_NTFY_SERVER}]:`)) || USUAL_NTFY_SERVER;
    const { topic, androidLink, phones } = addNtfyPager(places, server);
    console.log(renderUnicodeCompact(androidLink, { border: 2 }));
    say(`Your topic is ${topic}. Keep it to yourself: its name is its password.`);
    for (const { name, steps } of phones) say('', name, ...steps.map((step, index) => `  ${index + 1}. ${step}`));
  });

  const machine = thisMachine(places);
  for (const { name, title, text, on } of await readSwitches(machine)) {
    if (on) say('', `${title} is on.`);
    else
      await offer(`${title}? ${text}`, name === 'login' || name === 'schedule' ? 'y' : 'n', () =>
        setSwitch(machine, name, true),
      );
  }

  const current = await dryRun(places);
  if (!heartbeat && current.observation.config.settings.pagers.some(({ type }) => type === 'ntfy')) {
    const question = 'Heartbeat? Your phone rings if this machine sleeps or goes offline while armed.';
    await offer(question, 'y', async () => addNtfyHeartbeat(places, current));
  }
  if (current.observation.pagers.length > 0) {
    await offer('Send a test page now? It will not shock.', 'y', () => drill(places, { wait: 60 }));
  }
  if (!('whenIdle' in current.observation.config.written)) {
    await offer('Let you sleep when every run has finished its work? This is recommended.', 'y', async () =>
      editConfig(places, [{ path: ['whenIdle'], value: RECOMMENDED_WHEN_IDLE }]),
    );
  }
  if (!pagers.some(({ type }) => type === 'telegram'))
    await offer('Pair a phone through Telegram, to answer questions from bed?', 'n', () => pairTelegram(places, ask));
  await chooseRemedyPreset(machine, ask);
  await chooseRestarting(places, ask);
  terminal.close();
  say('', 'Done. Before bed, run: session-watchdog arm');
}

/**
 * Asks for the paging hours and their zone, as a server's clock is seldom its owner's. A value that is kept is not
 * written, so a laptop goes on following its zone.
 */
async function askPagingHours(places: Places, ask: Ask): Promise<void> {
  const config = new ConfigFile(places);
  const { windowStartHour, windowEndHour, timeZone } = config.read().settings;
  const hours = `When do you sleep, on a 24-hour clock? Pages go out only then. [${windowStartHour}-${windowEndHour}]`;
  await askUntilTaken(ask, hours, (answer) => {
    const [start, end] = parseSleepHours(answer);
    editConfig(places, [
      { path: ['windowStartHour'], value: start },
      { path: ['windowEndHour'], value: end },
    ]);
  });
  const [zone, now] = [zoneName(timeZone), Date.now()];
  await askUntilTaken(
    ask,
    `In which time zone? It is ${clockText(now, now, timeZone)} in ${zone}. [${zone}]`,
    (value) => editConfig(places, [{ path: ['timeZone'], value }]),
  );
  say(`While a mission is armed, pages go out ${pagingHoursText(config.read().settings)}.`);
}

async function chooseRemedyPreset(machine: Machine, ask: Ask): Promise<void> {
  const { settings } = new ConfigFile(machine.places).read();
  const options = remedyPresetOptions(settings);
  const current = options.findIndex(({ value }) => value === remedyPresetOf(settings)) + 1;
  say('', 'When a run stops:', ...options.map(({ label, hint }, index) => `  ${index + 1}. ${label}. ${hint}`));
  await askUntilTaken(ask, `Which? [${current || 'keep my own mix'}]`, (answer) => {
    const chosen = options[Number(answer) - 1];
    if (!chosen) throw new Error('Type 1, 2 or 3.');
    return setRemedyPreset(machine, settings, chosen.value);
  });
}

async function chooseRestarting(places: Places, ask: Ask): Promise<void> {
  const { enabled } = new ConfigFile(places).read().settings.restart;
  await askUntilTaken(ask, `${RESTARTING.title}? ${RESTARTING.hint} ${enabled ? '[Y/n]' : '[y/N]'}`, (answer) => {
    const value = /^y/i.test(answer);
    if (value !== enabled) editConfig(places, [{ path: ['restart', 'enabled'], value }]);
  });
}

/** Asks again, saying why, for as long as `take` throws. An empty answer keeps things as they are. */
async function askUntilTaken(ask: Ask, question: string, take: (answer: string) => unknown): Promise<void> {
  for (let answer = await ask(question); answer; answer = await ask(question)) {
    try {
      await take(answer);
      return;
    } catch (error) {
      warn(errorText(error));
    }
  }
}
