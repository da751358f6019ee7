import os from 'node:os';
import path from 'node:path';
import { movableFolder, type Places } from '../../storage/places.ts';
import { listOrEmpty, statOrNull } from '../../system/files.ts';
import { platform } from '../../system/platform/current.ts';
import type { Layout } from '../agent.ts';

export function claudeFolder(places: Places): string {
  return movableFolder(places, 'CLAUDE_CONFIG_DIR', '.claude');
}

export function projectName(cwd: string): string {
  return cwd.replace(/[^a-zA-Z0-9]/g, '-');
}

export const layout: Layout = {
  depths: [1],
  isTranscript: (fileName) => fileName.endsWith('.jsonl'),
  subagentFolder: (transcript) => transcript.slice(0, -'.jsonl'.length),

  identify(file) {
    const name = path.basename(file, '.jsonl');
    return { id: name.replace(/^agent-/, ''), isSubagent: name.startsWith('agent-') };
  },

  startFolder(transcript, cwd) {
    const project = path.basename(path.dirname(transcript));
    const isBelow = projectName(cwd).startsWith(project) && /[\\/]/.test(cwd.charAt(project.length));
    return isBelow ? cwd.slice(0, project.length) : cwd;
  },

  outputFolder(transcript) {
    const isWindows = platform.name === 'win32';
    const temporary = process.env.CLAUDE_CODE_TMPDIR ?? (isWindows ? os.tmpdir() : '/tmp');
    const own = path.join(temporary, isWindows ? 'claude' : `claude-${process.getuid?.()}`);
    const { dir, name } = path.parse(transcript);
    const under = (project: string): string => path.join(own, project, name, 'tasks');
    const usual = under(path.basename(dir));
    // On Windows the project's folder is named by a hash, so it is found by the session's own.
    return statOrNull(usual) ? usual : (listOrEmpty(own).filter(isHash).map(under).find(statOrNull) ?? usual);
  },
};

function isHash(name: string): boolean {
  return /^[\da-f]{16}$/.test(name);
}
