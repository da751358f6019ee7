import path from 'node:path';

export function assetPath(...parts: string[]): string {
  return path.join(__dirname, '..', 'assets', ...parts);
}

export function bundlePath(...parts: string[]): string {
  return path.join(__dirname, ...parts);
}
