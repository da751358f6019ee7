import path from 'node:path';
import { expandPath, movableFolder, type Places } from '../../storage/places.ts';
import { readJsonOrNull, statOrNull } from '../../system/files.ts';
import type { Layout } from '../agent.ts';
import { asObject, asText } from '../json.ts';

const USUAL = path.join('.pi', 'agent');
const ID_IN_NAME = /^[\d-]+T[\d-]+Z_(.+)\.jsonl$/;

export function piFolder(places: Places): string {
  return movableFolder(places, 'PI_CODING_AGENT_DIR', USUAL);
}

export function roots(places: Places): [string, ...string[]] {
  const settings = path.join(piFolder(places), 'settings.json');
  const set = statOrNull(settings) && asText(asObject(readJsonOrNull(settings)).sessionDir);
  // A relative folder is another one in every project.
  const moved = [places.env.PI_CODING_AGENT_SESSION_DIR, set].map((folder) => expandPath(folder ?? '', places));
  return [
    path.join(piFolder(places), 'sessions'),
    path.join(places.userHome, USUAL, 'sessions'),
    ...moved.filter((folder) => path.isAbsolute(folder)).map((folder) => path.resolve(folder)),
  ];
}

export const layout: Layout = {
  // A folder that was moved has no folders for projects.
  depths: [0, 1],
  isTranscript: (fileName) => fileName.endsWith('.jsonl'),
  // pi has no subagents of its own. This is where extensions put theirs.
  subagentFolder: (transcript) => transcript.slice(0, -'.jsonl'.length),

  identify(file, header) {
    const first = header();
    if (first === undefined) return null;
    const { type, id } = asObject(first);
    // Extensions keep logs here too, and those are no sign of life.
    const known = (type === 'session' && asText(id)) || ID_IN_NAME.exec(path.basename(file))?.[1];
    return known ? { id: known, isSubagent: false } : null;
  },
};
