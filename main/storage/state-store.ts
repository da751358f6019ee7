import fs from 'node:fs';
import path from 'node:path';
import type { Problem } from '../base/problem.ts';
import { errorText } from '../base/text.ts';
import { STATE_VERSION, type State, stateSchema } from '../core/model/state.ts';
import { causeOf, removeQuietly, statOrNull } from '../system/files.ts';
import { migrateState } from './migrations/state.ts';
import { type Places, readableFolders, writeSomewhere } from './places.ts';
import { STATE_LIMIT, StateReserve } from './state-reserve.ts';
import { parseObject, readTextFile, replaceFile } from './text-file.ts';

const NAME = 'state.json';

export interface Saved {
  where: 'home' | 'spare' | 'nowhere';
  problem: Problem | null;
}

export class StateStore {
  private readonly reserve: StateReserve;

  constructor(private readonly places: Places) {
    this.reserve = new StateReserve(places);
  }

  /** With `repair`, a file that is not ours or not whole is set aside. It is never deleted. */
  load({ repair }: { repair: boolean }): { state: State | null; problems: Problem[] } {
    const states: State[] = [];
    const problems: Problem[] = [];
    for (const file of readableFolders(this.places).map((folder) => path.join(folder, NAME))) {
      if (!statOrNull(file)) continue;
      try {
        states.push(parseState(readTextFile(file, STATE_LIMIT)));
      } catch (error) {
        problems.push({ text: `${NAME} ${errorText(error)}.${repair ? setAside(file) : ''}` });
      }
    }
    const [newest = null] = [...states, ...this.reserve.load()].sort((a, b) => b.revision - a.revision);
    return { state: newest, problems };
  }

  save(state: State): Saved {
    const content = JSON.stringify(state);
    const { home, spare } = this.places;
    let fault: unknown = null;
    const { folder, error } = writeSomewhere(this.places, (folder) => {
      try {
        replaceFile(path.join(folder, NAME), content, 0o600);
      } catch (error) {
        if (folder !== home || !this.reserve.save(state)) throw error;
        fault = error;
      }
    });
    fault ??= error;
    if (fault === null) {
      this.reserve.renew(content.length);
      if (readableFolders(this.places).length > 1) removeQuietly(path.join(spare, NAME));
      return { where: 'home', problem: null };
    }
    const text = `${NAME} cannot be saved in ${home}: ${causeOf(fault)}. Pages still go out.`;
    return { where: folder === home ? 'home' : folder ? 'spare' : 'nowhere', problem: { text } };
  }
}

/** The state as it was last saved, for a process that is no engine. */
export function readSavedState(places: Places): State | null {
  return new StateStore(places).load({ repair: false }).state;
}

function parseState(text: string): State {
  const json = parseObject(text);
  if (typeof json.version === 'number' && json.version > STATE_VERSION) throw new Error('is from a later release');
  try {
    return stateSchema.parse(migrateState(json));
  } catch {
    throw new Error('is not a state file of this program');
  }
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
