import * as z from 'zod';
import { holds } from '../../base/paths.ts';
import { JsonFolder } from '../../system/json-folder.ts';
import type { ClientEntry, Registry, Root } from '../agent.ts';
import { type Registration, registryFolder } from './extension-files.ts';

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
  launch: z.union([z.object({ flags: z.array(z.string()) }), z.object({ obstacle: z.string() })]),
  status: z.enum(['busy', 'idle', 'waiting']),
  statusAt: z.number(),
  wasQuit: z.boolean().optional(),
}) satisfies z.ZodType<Registration>;

/** pi keeps no registry, but our extension does. */
export function createRegistry(root: Root): Registry {
  const files = new JsonFolder(registryFolder(root.places.home), (json): ClientEntry | undefined => {
    const entry = registration.safeParse(json).data;
    return entry && { ...entry, title: null, pane: null, waitingFor: null, takesMessages: !entry.isHeadless };
  });
  return () =>
    files
      .read((name) => name.endsWith('.json'))
      .map(([, entry]) => entry)
      .filter(({ transcriptPath }) => holds(root.path, transcriptPath));
}
