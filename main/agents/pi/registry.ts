import * as z from 'zod';
import { holds } from '../../base/paths.ts';
import { JsonFolder } from '../../system/json-folder.ts';
import type { ClientEntry, Registry, Root } from '../agent.ts';
import { fileIn, launchFolder, type Registration, registryFolder } from './extension-files.ts';

const registration = z.object({
  pid: z.number(),
  pidDomain: z.string().nullable(),
  startToken: z.string().nullable(),
  processStartedAt: z.number(),
  sessionId: z.string(),
  transcriptPath: z.string(),
  cwd: z.string(),
  startedAt: z.number(),
  isHeadless: z.boolean(),
  launch: z.object({ obstacle: z.string() }).optional().catch(undefined),
  status: z.enum(['busy', 'idle', 'waiting']),
  statusAt: z.number(),
  outputAt: z.number().optional(),
  wasQuit: z.boolean().optional(),
}) satisfies z.ZodType<Registration>;

/** Reads the files that our extension keeps, as pi has no registry of its own. */
export function createRegistry(root: Root): Registry {
  const files = new JsonFolder(registryFolder(root.places.home), (json): ClientEntry | undefined => {
    const entry = registration.safeParse(json).data;
    if (!entry) return undefined;
    const launchFile = fileIn(launchFolder(root.places.home), entry);
    return { ...entry, launchFile, title: null, pane: null, waitingFor: null, takesMessages: !entry.isHeadless };
  });
  return () =>
    files
      .read((name) => name.endsWith('.json'))
      .map(([, entry]) => entry)
      .filter(({ transcriptPath }) => holds(root.path, transcriptPath));
}
