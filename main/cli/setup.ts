import { renderUnicodeCompact } from 'uqr';
import { listText } from '../base/text.ts';
import { clockText, zoneName } from '../base/time.ts';
import { editConfig } from '../config/editor.ts';
import { ConfigFile, readConfig } from '../config/loading.ts';
import { RESTARTING } from '../config/settings.ts';
import type { Introduction } from '../contract/settings.ts';
import { dryRun } from '../engine/once.ts';
import { introduce } from '../setup/first-run.ts';
import { passMayAllowToHosts } from '../setup/host-hooks.ts';
import { type Machine, thisMachine } from '../setup/machine.ts';
import { addNtfyPager, USUAL_NTFY_SERVER } from '../setup/phones.ts';
import { remedyPresetOf, remedyPresetOptions, setRemedyPreset, wantsToAnswer } from '../setup/remedy-presets.ts';
import { parseSleepHours } from '../setup/sleep-hours.ts';
import { chooseWristband, wristbandOf } from '../setup/wristband.ts';
import type { Places } from '../storage/places.ts';
import { pagingHoursText } from '../views/paging-line.ts';
import { Interview } from './interview.ts';
import { say, warn } from './output.ts';
import { requireOwner } from './owner.ts';
import { pairTelegram } from './pairing.ts';
import { drill } from './readiness.ts';
import { setAndListSafeguards } from './safeguards.ts';
import type { SetupFlags } from './setup-flags.ts';

/** The first run, in a terminal or a script. Every step can be skipped, and one that fails does not stop the next. */
export async function setup(places: Places, { yes, ...flags }: SetupFlags): Promise<void> {
  await requireOwner(places, 'Set-up');
  // Git Bash gives no terminal, so only flags show that a script is calling.
  const interview = new Interview(!yes && (process.stdin.isTTY === true || Object.keys(flags).length === 0));
  const machine = thisMachine(places);
  const heading = (text: string): unknown => interview.isAttended && say('', text);
  sayAgents(introduce(await dryRun(places), places));

  heading('1 of 3: When you sleep');
  await askPagingHours(places, interview, flags);

  heading('2 of 3: How to wake you');
  await offerNtfy(places, interview, flags);
  await offerTelegram(places, interview, flags);
  await offerWristband(places, interview, flags);

  heading('3 of 3: How much it may do');
  await chooseRemedyPreset(machine, interview, flags);
  await chooseRestarting(places, interview, flags);
  if (flags.telegram === undefined && wantsToAnswer(places)) await offerTelegram(places, interview, flags);

  const canWake = (await dryRun(places)).observation.pagers.some((pager) => !pager.defect());
  if (flags.drill || canWake)
    await interview.offer(flags.drill, 'Ring a test alarm now? It will not shock.', true, () =>
      drill(places, { wait: 60 }),
    );
  await setAndListSafeguards(machine, interview, flags);
  interview.close();
  if (!canWake) say('', "Without a phone or a wristband, only the tray app's popup can wake you.");
  say('', process.exitCode ? 'Done, but for what failed above.' : 'Done. Before bed, run: session-watchdog arm');
}

function sayAgents({ agents, unreadable }: Introduction): void {
  const found = agents.filter(({ isFound }) => isFound).map(({ name }) => name);
  say(found.length > 0 ? `Found ${listText(found)}.` : 'No agent has run here yet. Each is found when it first runs.');
  if (unreadable) warn(unreadable);
}

/** A flag with a value is a yes. */
function isGiven(flag: string | boolean | undefined): boolean | undefined {
  return flag === undefined ? undefined : flag !== false;
}

/**
 * Asks for the paging hours and their zone, as a server's clock is seldom its owner's. A value that is kept is not
 * written, so a laptop goes on following its zone.
 */
async function askPagingHours(places: Places, interview: Interview, flags: SetupFlags): Promise<void> {
  const config = new ConfigFile(places);
  const { windowStartHour, windowEndHour, timeZone } = config.read().settings;
  const hours = `When do you sleep, on a 24-hour clock? It wakes you only then. [${windowStartHour}-${windowEndHour}]`;
  await interview.askUntilTaken(flags.hours, hours, (answer) => {
    const [start, end] = parseSleepHours(answer);
    editConfig(places, [
      { path: ['windowStartHour'], value: start },
      { path: ['windowEndHour'], value: end },
    ]);
  });
  const [zone, now] = [zoneName(timeZone), Date.now()];
  await interview.askUntilTaken(
    flags.timeZone,
    `In which time zone? It is ${clockText(now, now, timeZone)} in ${zone}. [${zone}]`,
    (value) => editConfig(places, [{ path: ['timeZone'], value }]),
  );
  say(`While it is armed, it may wake you ${pagingHoursText(config.read().settings)}.`);
}

function offerNtfy(places: Places, interview: Interview, { ntfy }: SetupFlags): Promise<void> {
  const isFirstPager = readConfig(places).settings.pagers.length === 0;
  return interview.offer(isGiven(ntfy), 'On your phone, through the free ntfy app?', isFirstPager, async () => {
    const server = ntfy ?? ((await interview.ask(`Server [${USUAL_NTFY_SERVER}]:`)) || true);
    const { topic, androidLink, phones } = addNtfyPager(places, typeof server === 'string' ? server : undefined);
    console.log(renderUnicodeCompact(androidLink, { border: 2 }));
    say(`Your topic is ${topic}. Keep it to yourself: its name is its password.`);
    for (const { name, steps } of phones) say('', name, ...steps.map((step, index) => `  ${index + 1}. ${step}`));
  });
}

async function offerTelegram(places: Places, interview: Interview, flags: SetupFlags): Promise<void> {
  if (!readConfig(places).settings.pagers.some(({ type }) => type === 'telegram')) {
    const question = 'On your phone, through Telegram? That is the one for answering from bed.';
    await interview.offer(isGiven(flags.telegram), question, false, () => pairTelegram(places, interview, flags));
  } else if (flags.telegram) say('Telegram is paired already. To change that, use: session-watchdog config');
}

async function offerWristband(places: Places, interview: Interview, { wristband: flag }: SetupFlags): Promise<void> {
  const found = wristbandOf(await dryRun(places), places);
  const question = `With a Pavlok wristband? ${found?.text ?? 'It shocks.'}`;
  await interview.decide(flag, question, found?.on ?? false, async (on) => {
    if (found || flag === false) return chooseWristband(places, on);
    if (!on) return;
    const token = await interview.ask('Its API token:');
    if (token === null) throw new Error('No wristband was found. Install pavlok, or add a pavlok-cloud pager.');
    chooseWristband(places, true, token);
  });
  // A script that does not say leaves it as it is, which may be on.
  if (found && !interview.isAttended && readConfig(places).settings.wristband)
    say(`The wristband is on. ${found.text} To switch it off, add --no-wristband.`);
}

async function chooseRemedyPreset(machine: Machine, interview: Interview, { remedies }: SetupFlags): Promise<void> {
  const { settings } = readConfig(machine.places);
  const options = remedyPresetOptions(settings);
  const current = options.findIndex(({ value }) => value === remedyPresetOf(settings)) + 1;
  if (interview.isAttended && !remedies)
    say(...options.map(({ label, hint }, index) => `  ${index + 1}. ${label}. ${hint}`));
  await interview.askUntilTaken(remedies, `Which? [${current || 'keep my own mix'}]`, async (answer) => {
    const chosen = options.find(({ value }, index) => answer === value || Number(answer) === index + 1);
    if (!chosen) throw new Error('Type 1, 2 or 3.');
    await setRemedyPreset(machine, settings, chosen.value);
    say(...(await passMayAllowToHosts(machine.places)));
    if (remedies) say(`${chosen.label}. ${chosen.hint}`);
  });
}

/** Whoever has chosen to only watch is not asked. */
async function chooseRestarting(places: Places, interview: Interview, { restart }: SetupFlags): Promise<void> {
  const { settings } = readConfig(places);
  if (restart === undefined && remedyPresetOf(settings) === 'watch') return;
  const { enabled } = settings.restart;
  await interview.decide(restart, `${RESTARTING.title}? ${RESTARTING.hint}`, enabled, (value) => {
    if (value !== enabled) editConfig(places, [{ path: ['restart', 'enabled'], value }]);
  });
}
