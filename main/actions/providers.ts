import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { agentOf } from '../agents/kinds.ts';
import { fingerprintsOf } from '../agents/variables.ts';
import { fingerprint } from '../base/fingerprint.ts';
import type { FoundSession } from '../sources/files/assemble.ts';
import type { Places } from '../storage/places.ts';
import { jsonText, replaceFile } from '../storage/text-file.ts';
import { readJsonOrNull } from '../system/files.ts';
import { platform } from '../system/platform/current.ts';
import { listProcesses, withVariables } from '../system/processes.ts';

const providerSchema = z.union([
  z.object({ variables: z.record(z.string(), z.string()) }),
  z.object({ obstacle: z.string() }),
]);

/** What chose a client's provider: a fingerprint of each of its variables. Or why the provider cannot be known. */
export type Provider = z.infer<typeof providerSchema>;

// The flag is not named, as its value may be a key.
const CHOSEN_BY_FLAG: Provider = { obstacle: 'it was started with a flag that may choose another provider' };

const folderIn = ({ home }: Places): string => path.join(home, 'clients', 'providers');
const fileOf = (places: Places, { id }: FoundSession): string => path.join(folderIn(places), `${fingerprint(id)}.json`);

/** As the session's client shows it, or did while it lived. */
export async function providerOf(places: Places, session: FoundSession): Promise<Provider> {
  return (
    (await readProvider(session)) ??
    providerSchema.safeParse(readJsonOrNull(fileOf(places, session))).data ?? {
      obstacle: 'the variables of its client were not seen, so its provider is not known',
    }
  );
}

/** A headless client has gone by the time that its ending is judged, so its provider is noted while it lives. */
export class ProviderNotes {
  private noted: Set<string> | undefined;

  constructor(private readonly places: Places) {}

  /** Never throws: a session without a note is not asked about, and that is named as a problem. */
  async take(sessions: FoundSession[]): Promise<void> {
    const before = this.noted;
    const keyOf = ({ id, client }: FoundSession): string => `${id} ${client?.pid}`;
    const living = sessions.filter(({ client }) => client?.liveness === 'alive');
    this.noted = new Set(living.map(keyOf));
    const note = async (session: FoundSession): Promise<void> => {
      const provider = await readProvider(session);
      if (provider) replaceFile(fileOf(this.places, session), jsonText(provider));
    };
    await Promise.allSettled(living.filter((session) => !before?.has(keyOf(session))).map(note));
  }

  /** No note outlasts its mission. */
  async discard(): Promise<void> {
    this.noted = undefined;
    if (fs.existsSync(folderIn(this.places)))
      await Promise.allSettled([fs.promises.rm(folderIn(this.places), { recursive: true })]);
  }
}

/** Null if it has no client to read. */
async function readProvider(session: FoundSession): Promise<Provider | null> {
  // This comes first, as a registration outlasts its client, which no pass may have seen alive.
  if (session.client?.hasProviderFlag) return CHOSEN_BY_FLAG;
  if (session.client?.liveness !== 'alive') return null;
  const { pid, launch } = session.client;
  const table = platform.listVariables ? await withVariables(await listProcesses(), (one) => one.pid === pid) : [];
  const listed = table.find((one) => one.pid === pid);
  const told = launch && 'flags' in launch ? launch : undefined;
  const read = platform.quickVariables(pid) ?? listed?.variables;
  const variables = told?.variables ?? (read && fingerprintsOf(read));
  if (!variables) return null;
  if (platform.isConfined(pid)) return { obstacle: 'it runs in a sandbox, within limits, or as another user' };
  const words = platform.quickArguments(pid) ?? listed?.commandLine.split(' ') ?? [];
  return words.some((word) => agentOf(session).ownJudge?.providerFlag?.test(word)) ? CHOSEN_BY_FLAG : { variables };
}
