import { holds } from '../../base/paths.ts';
import { JsonFolder } from '../../system/json-folder.ts';
import type { ClientEntry, Registry, Root } from '../agent.ts';
import { fileIn, registryFolder } from './registration.ts';
import { registrationSchema } from './registration-schema.ts';

export function extensionFolder({ places, agent }: Root): string {
  return registryFolder(places.home, agent.id);
}

/** Reads the files that our extension keeps, for an agent that has no registry of its own. */
export function extensionRegistry(root: Root, launchFolder?: string): Registry {
  const files = new JsonFolder(extensionFolder(root), (json): ClientEntry | undefined => {
    const entry = registrationSchema.safeParse(json).data;
    if (!entry) return undefined;
    const { waitingFor = null, isHeadless } = entry;
    const launchFile = launchFolder && { launchFile: fileIn(launchFolder, entry) };
    return { ...entry, ...launchFile, title: null, pane: null, waitingFor, takesMessages: !isHeadless };
  });
  return () =>
    files
      .read((name) => name.endsWith('.json'))
      .map(([, entry]) => entry)
      .filter(({ transcriptPath }) => holds(root.path, transcriptPath));
}
