import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { errorText } from '../base/text.ts';
import { command, dryRun } from '../engine/once.ts';
import { COMMAND_VARIABLE, followCommand } from '../engine/wrapper.ts';
import { thisMachine } from '../setup/machine.ts';
import { checkReadiness } from '../setup/readiness.ts';
import type { Places } from '../storage/places.ts';
import { findProgram } from '../system/command-line.ts';
import { endLike, startInForeground } from '../system/foreground.ts';
import { type ArmOptions, armWith } from './mission.ts';
import { missionLines, readinessLines, warn } from './output.ts';

const NOT_FOUND = 127;

/**
 * Runs a command under watch. Standard output is the command's alone, so whatever we have to say goes to standard
 * error.
 */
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

  // Arming again also lengthens a mission that would end under the command.
  await armWith(places, await dryRun(places), options.name, { ...options, add: true, armedBy: 'run' });
  const armed = await dryRun(places);
  const failures = (await checkReadiness(armed, thisMachine(places))).filter(({ status }) => status === 'fail');
  warn(...missionLines(armed.snapshot), ...readinessLines(failures));

  const id = randomUUID();
  const started = await startInForeground(program, args, { [COMMAND_VARIABLE]: id });
  const said = new Set<string>();
  const exit = await followCommand(places, id, argv, started, (error) => {
    const text = `Session Watchdog cannot follow this command: ${errorText(error)}`;
    if (!said.has(text)) warn(text);
    said.add(text);
  });
  endLike(exit);
  // A mission that `run` armed ends with its last command, which a pass finds out.
  if (armed.decision.mission?.armedBy === 'run' && !(await command(places, null)).snapshot.armed)
    warn('Disarmed, as nothing else was at work.');
  await started.closed;
}
