import { coerce, complaintText } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { entryOf, isWithin, listOf, type Path, pathText } from '../storage/written-json.ts';
import { readWritten } from './editor.ts';
import { type Host, hostSettings } from './hosts.ts';

export interface HostEntry {
  path: Path;
  /** One without a name is called by its place, such as `hosts[0]`. */
  name: string;
  mistakes: string[];
}

/** The hosts as the file has them, faulty ones too. Throws if it cannot be parsed. */
export function writtenHosts(places: Places): HostEntry[] {
  const { json, complaints } = readWritten(places);
  return listOf(entryOf(json, 'hosts')).map((entry, index) => {
    const path = ['hosts', index];
    const own = complaints.filter((complaint) => isWithin(complaint.path, path));
    return {
      path,
      name: String(entryOf(entry, 'name') ?? '').trim() || pathText(path),
      mistakes: own.map(complaintText),
    };
  });
}

/** A new host as it is to be saved. Throws its first mistake. */
export function checkHost(typed: Host): Host {
  const { value, complaints } = coerce(hostSettings, typed);
  const [mistake] = complaints;
  if (mistake)
    throw new Error(`A host${mistake.path.length > 0 ? `'s ${pathText(mistake.path)}` : ''} ${mistake.text}.`);
  const host = hostSettings.parse(value);
  if (/^[a-z]$/i.test(host.name))
    throw new Error(`A host's name must be more than one letter, as ${host.name}:/ would be read as a drive.`);
  return host;
}
