import path from 'node:path';
import { errorText } from '../base/text.ts';
import { command, look } from '../engine/once.ts';
import { followCommand } from '../engine/wrapper.ts';
import { thisMachine } from '../setup/machine.ts';
import { checkReadiness } from '../setup/readiness.ts';
import type { Places } from '../storage/places.ts';
import { findProgram } from '../system/command-line.ts';
import { endLike, startInForeground } from '../system/foreground.ts';
import { type ArmOptions, armWith } from './mission.ts';
import { missionLines, readinessLines, warn } from './output.ts';

const NOT_FOUND = 127;

/** Standard output is the command's alone, so whatever we have to say goes to standard error. */
export async function runCommand(
  places: Places,
  argv: string[],
  options: ArmOptions & { name?: string },
): Promise<void> {
  const [name = '', ...args] = argv;
  const program = findProgram(/[\\/]/.test(name) ? path.resolve(name) : name, places.env.PATH ?? places.env.Path ?? '');
  if (!program) {
    warn(`${name} was not found, or is not a program.`);
    process.exitCode = NOT_FOUND;
    return;
  }

  const before = await look(places);
  const wasArmed = before.snapshot.armed;
  if (!wasArmed || Object.keys(options).length > 0)
    await armWith(places, before, options.name, { ...options, add: true });
  const armed = await look(places);
  const failures = (await checkReadiness(armed, thisMachine(places))).filter(({ status }) => status === 'fail');
  warn(...missionLines(armed.snapshot), ...readinessLines(failures));

  const started = await startInForeground(program, args);
  const said = new Set<string>();
  const exit = await followCommand(places, argv, started, (error) => {
    const text = `Session Watchdog cannot follow this command: ${errorText(error)}`;
    if (!said.has(text)) warn(text);
    said.add(text);
  });
  endLike(exit);
  if (exit.isByCtrlC && !wasArmed) await disarmIfAlone(places);
  await started.closed;
}

/** A mission that was armed for this command alone would otherwise page for the silence after Ctrl-C. */
async function disarmIfAlone(places: Places): Promise<void> {
  const { decision } = await look(places);
  const others = decision.runs.filter(
    ({ role, hasWorked, facts }) => role === 'watched' && hasWorked && !facts.command?.exit?.isByCtrlC,
  );
  if (!decision.mission || others.length > 0) return;
  await command(places, { type: 'disarm' });
  warn('Disarmed, as nothing else was at work.');
}
