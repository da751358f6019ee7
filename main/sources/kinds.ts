import type { Config } from '../config/loading.ts';
import type { Places } from '../storage/places.ts';
import { FileSource } from './files/file-source.ts';
import { FILE_SOURCE, type SourceFactories } from './source-set.ts';

/**
 * The sources that the settings ask for. `config` gives those in force. Given `onChange`, a source follows its sessions
 * live, and calls that when a turn, failure, dialog or client has changed. Other progress waits for the next scan.
 */
export function sourcesFor(places: Places, config: () => Config, onChange?: () => void): SourceFactories {
  return { [FILE_SOURCE]: () => new FileSource(places, config, onChange) };
}
