import { importSupervisor } from '../setup/import.ts';
import type { Places } from '../storage/places.ts';
import { say } from './output.ts';

export function importFile(places: Places, file: string): void {
  const { changes, skipped } = importSupervisor(places, file);
  say(
    changes.length > 0 ? `Changed in ${places.config}:` : 'Nothing to change.',
    ...changes.map((change) => `  ${change}`),
  );
  if (skipped.length > 0) say('Left out:', ...skipped.map((note) => `  ${note}`));
}
