import readline from 'node:readline';
import { renderUnicodeCompact } from 'uqr';
import { errorText } from '../core/text.ts';
import { look } from '../engine/once.ts';
import { addNtfyHeartbeat, addNtfyPager, introduce, USUAL_NTFY_SERVER } from '../setup/first-run.ts';
import { thisMachine } from '../setup/machine.ts';
import { readSwitches, setSwitch } from '../setup/switches.ts';
import type { Places } from '../storage/places.ts';
import { say, warn } from './output.ts';
import { drill } from './readiness.ts';

/** The first run, in a terminal. Every step can be skipped, and one that fails does not stop the next. */
export async function setup(places: Places): Promise<void> {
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

  const first = await look(places);
  const { transcripts, pavlok, phoneAdvice } = introduce(first);
  const { pagers, heartbeat } = first.surroundings.config.settings;
  say(transcripts, ...(pavlok ? [pavlok] : []));

  await offer('Page your phone through the free ntfy app?', pagers.length > 0 ? 'n' : 'y', async () => {
    const server = (await ask(`Server [${USUAL_NTFY_SERVER}]:`)) || USUAL_NTFY_SERVER;
    const { topic, address } = addNtfyPager(places, server);
    console.log(renderUnicodeCompact(address, { border: 2 }));
    say(`In the ntfy app, subscribe to the topic ${topic}, or scan the code.`, ...phoneAdvice);
  });

  const machine = thisMachine(places);
  for (const { name, title, text, on } of await readSwitches(machine)) {
    if (on) say('', `${title} is on.`);
    else
      await offer(`${title}? ${text}`, name === 'login' || name === 'schedule' ? 'y' : 'n', () =>
        setSwitch(machine, name, true),
      );
  }

  const current = await look(places);
  if (!heartbeat && current.surroundings.config.settings.pagers.some(({ type }) => type === 'ntfy')) {
    const question = 'Heartbeat? Your phone rings if this machine sleeps or goes offline while armed.';
    await offer(question, 'y', async () => addNtfyHeartbeat(places, current));
  }
  if (current.surroundings.pagers.length > 0) {
    await offer('Send a test page now? It will not shock.', 'y', () => drill(places, { wait: 60 }));
  }
  terminal.close();
  say('', 'Done. Before bed, run: session-watchdog arm');
}
