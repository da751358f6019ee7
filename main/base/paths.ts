import { plainLine } from './text.ts';

// Transcripts may come from another system (WSL, a share), so both kinds of separator count everywhere.
function parts(folder: string): string[] {
  const isWindows = /^([a-z]:|\\\\)/i.test(folder);
  return (isWindows ? folder.toLowerCase() : folder).split(/[\\/]+/).filter(Boolean);
}

export function holds(folder: string, path: string): boolean {
  const inner = parts(path);
  return parts(folder).every((part, index) => part === inner[index]);
}

export function folderName(folder: string): string {
  return plainLine(folder.split(/[\\/]+/).findLast(Boolean) ?? folder, 60);
}
