import path from 'node:path';
import { glob, type Line, LineType, parse } from 'ssh-config';
import { hostSettings } from '../config/hosts.ts';
import { expandPath, type Places } from '../storage/places.ts';
import { readTextFile } from '../storage/text-file.ts';
import { pathsIn } from '../system/files.ts';

const MOST = { files: 100, bytes: 256 * 1024, names: 500 };

/** The names in the user's ssh config and the files that it includes, without patterns. They are only suggestions. */
export function sshNames(places: Places): string[] {
  const folder = path.join(places.userHome, '.ssh');
  const files = new Set([path.join(folder, 'config')]);
  const names = new Set<string>();
  // The loop also meets the files that are added on its way.
  for (const file of files) {
    for (const { keyword, words } of directivesIn(file)) {
      if (keyword === 'host') for (const word of words) names.add(word);
      if (keyword !== 'include') continue;
      for (const included of words.flatMap((word) => filesLike(path.resolve(folder, expandPath(word, places)))))
        if (files.size < MOST.files) files.add(included);
    }
  }
  return [...names].filter((name) => hostSettings.shape.name.safeParse(name).success).slice(0, MOST.names);
}

function directivesIn(file: string): { keyword: string; words: string[] }[] {
  const flatten = (line: Line): ReturnType<typeof directivesIn> => {
    if (line.type !== LineType.DIRECTIVE) return [];
    const words = typeof line.value === 'string' ? [line.value] : line.value.map(({ val }) => val);
    return [
      { keyword: line.param.toLowerCase(), words },
      ...('config' in line ? [...line.config].flatMap(flatten) : []),
    ];
  };
  try {
    return [...parse(readTextFile(file, MOST.bytes))].flatMap(flatten);
  } catch {
    // ssh itself reports a file that it cannot use.
    return [];
  }
}

/** The paths that fit one with `*` or `?` in any of its parts. */
function filesLike(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  return filesLike(path.dirname(pattern))
    .slice(0, MOST.files)
    .flatMap((folder) => pathsIn(folder))
    .filter((file) => glob([path.basename(pattern)], path.basename(file)));
}
