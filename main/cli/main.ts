import { CommanderError } from 'commander';
import { errorText } from '../base/text.ts';
import { findPlaces } from '../storage/places.ts';
import { warn } from './output.ts';
import { createProgram } from './program.ts';

// A reader that has gone away, as with `| head`, must not end a check in mid-page.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const args = process.argv.slice(2);
createProgram(findPlaces())
  .parseAsync(args.length > 0 ? args : ['tray'], { from: 'user' })
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      warn(errorText(error));
      process.exitCode = 1;
    }
  });
