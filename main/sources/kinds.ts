import { groupBy } from '../base/lists.ts';
import type { Config } from '../config/loading.ts';
import type { Places } from '../storage/places.ts';
import { secretVariables } from '../storage/secrets.ts';
import { shareOf } from '../system/shares.ts';
import { type FileSettings, FileSource } from './files/file-source.ts';
import { localFolders } from './files/local-folders.ts';
import { guardedFolders } from './remote/guarded-folders.ts';
import type { Patience } from './remote/patience.ts';
import type { FolderReader } from './source.ts';
import { FILE_SOURCE, type SourceFactories } from './source-set.ts';

/** Whoever has no host and no share does not pay for loading this. */
const remote = () => import('./remote/kinds.ts');

/**
 * The sources that the settings ask for. `config` gives those in force. Given `onChange`, a source follows its sessions
 * live, and calls that when a turn, failure, dialog or client has changed. Other progress waits for the next scan.
 */
export async function sourcesFor(
  places: Places,
  config: () => Config,
  onChange?: () => void,
  patience?: Patience,
): Promise<SourceFactories> {
  const settingsHere = (): FileSettings => ({
    roots: config().roots.filter(({ path }) => shareOf(path) === null),
    secrets: secretVariables(config().written),
    asksAgents: config().settings.judge?.type === 'own',
  });
  const sources: SourceFactories = {
    [FILE_SOURCE]: { create: () => new FileSource(places, settingsHere, foldersHere(places, onChange), onChange) },
    ...(await shareSources(places, config, onChange)),
  };
  for (const host of config().settings.hosts) {
    const { hostSource } = await remote();
    sources[`host ${host.name}`] = {
      settings: host,
      create: () => hostSource(host, places, config, onChange, patience),
    };
  }
  return sources;
}

/** One for each share that holds transcripts. */
export async function shareSources(
  places: Places,
  config: () => Config,
  onChange?: () => void,
): Promise<SourceFactories> {
  const sources: SourceFactories = {};
  for (const [share, roots] of groupBy(config().roots, ({ path }) => shareOf(path))) {
    if (share === null) continue;
    const { shareSource } = await remote();
    const [id, only] = [`share ${share}`, roots.map(({ path, agent }) => ({ path, agentId: agent.id }))];
    sources[id] = { settings: only, create: () => shareSource(id, only, places, config, onChange) };
  }
  return sources;
}

/** Each share that a project, a plan or a transcript lies on gets a probe when it is first read. */
function foldersHere(places: Places, onChange?: () => void): FolderReader {
  const readers = new Map<string, Promise<FolderReader>>();
  return guardedFolders(localFolders(), (share) => {
    const reader = readers.get(share) ?? remote().then(({ shareFolders }) => shareFolders(places, onChange));
    readers.set(share, reader);
    return reader;
  });
}
