import { join } from 'shlex';
import { maskSecrets } from '../base/masking.ts';
import { plainLine } from '../base/text.ts';
import { type HostEntry, writtenHosts } from '../config/host-entries.ts';
import type { Host } from '../config/hosts.ts';
import type { Config } from '../config/loading.ts';
import type { HostView } from '../contract/readiness.ts';
import type { PassResult } from '../engine/pass-result.ts';
import type { Places } from '../storage/places.ts';
import { fail } from './finding.ts';
import { findingFor } from './host-readiness.ts';

const MEND_ENTRY = 'Mend it in config.json, or remove it and add it again.';

/** Each host of the config, with its state as of a pass. Faulty entries are among them. */
export function listHosts(places: Places, { observation: { config, links, problems } }: PassResult): HostView[] {
  return entriesOf(places, config).map(({ name, mistakes }) => {
    const host = config.settings.hosts.findLast((one) => one.name === name);
    const link = links.find(({ hostId }) => hostId === name);
    const faulty = fail(mistakes.join('. ') || `${name} is not in force`, MEND_ENTRY);
    const { status, text, fix } = link && mistakes.length === 0 ? findingFor(link, problems) : faulty;
    return {
      name,
      via: host ? viaOf(host) : null,
      state: link?.state ?? 'invalid',
      agents: link?.agentNames ?? [],
      hooks: link?.areHooksInstalled ?? false,
      status,
      text: plainLine(text, 1000),
      fix,
    };
  });
}

function entriesOf(places: Places, { settings }: Config): Omit<HostEntry, 'path'>[] {
  try {
    return writtenHosts(places);
  } catch {
    // The file cannot be parsed, which is a problem of its own, and the last good hosts are watched.
    return settings.hosts.map(({ name }) => ({ name, mistakes: [] }));
  }
}

function viaOf({ name, ssh = name, command = ['ssh', ssh] }: Host): string {
  return plainLine(maskSecrets(typeof command === 'string' ? command : join(command)));
}
