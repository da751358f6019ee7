import fs from 'node:fs';
import path from 'node:path';
import type { Problem } from '../core/problem.ts';
import { STATE_VERSION, type State, stateSchema } from '../core/state.ts';
import { errorText } from '../core/text.ts';
import { causeOf, removeQuietly, statOrNull } from '../system/files.ts';
import { type Places, readableFolders, writeSomewhere } from './places.ts';
import { FileFault, jsonText, parseObject, readTextFile, replaceFile } from './text-file.ts';

const STATE_LIMIT = 16 * 1024 * 1024;
const NAME = 'state.json';

export interface Saved {
  where: 'home' | 'spare' | 'nowhere';
  problem: Problem | null;
}

export class StateStore {
  constructor(private readonly places: Places) {}

  /** With `repair`, a file that is not ours or not whole is set aside. It is never deleted. */
  load({ repair }: { repair: boolean }): { state: State | null; problems: Problem[] } {
    let newest: State | null = null;
    const problems: Problem[] = [];
    for (const file of readableFolders(this.places).map((folder) => path.join(folder, NAME))) {
      if (!statOrNull(file)) continue;
      try {
        const state = parseState(readTextFile(file, STATE_LIMIT));
        if (!newest || state.revision > newest.revision) newest = state;
      } catch (error) {
        problems.push({ text: `${NAME} ${errorText(error)}.${repair ? setAside(file) : ''}` });
      }
    }
    return { state: newest, problems };
  }

  save(state: State): Saved {
    const { folder, error } = writeSomewhere(this.places, (folder) =>
      replaceFile(path.join(folder, NAME), jsonText(state), 0o600),
    );
    if (folder === this.places.home) {
      if (readableFolders(this.places).length > 1) removeQuietly(path.join(this.places.spare, NAME));
      return { where: 'home', problem: null };
    }
    const text = `${NAME} cannot be saved in ${this.places.home}: ${causeOf(error)}. Pages still go out.`;
    return { where: folder ? 'spare' : 'nowhere', problem: { text } };
  }
}

function parseState(text: string): State {
  const json = parseObject(text);
  if (typeof json.version === 'number' && json.version > STATE_VERSION) throw new FileFault('is from a later release');
  const parsed = stateSchema.safeParse(json);
  if (!parsed.success) throw new FileFault('is not a state file of this program');
  return parsed.data;
}

function setAside(file: string): string {
  const target = `${file}.set-aside-${Date.now()}`;
  try {
    fs.renameSync(file, target);
    return ` It was set aside as ${path.basename(target)}.`;
  } catch (error) {
    return ` It could not be set aside: ${causeOf(error)}.`;
  }
}
