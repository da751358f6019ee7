import { plainLine } from '../base/text.ts';

// Finds values in JSON as people write it: keys in any letter case, and a list of one as its item alone.

export type Path = (string | number)[];

/** Such as `pagers[0].topic`. */
export function pathText(path: Path): string {
  return plainLine(
    path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join(''),
    80,
  );
}

/** Whether a path is `outer`, or leads into it. */
export function isWithin(path: Path, outer: Path): boolean {
  return outer.every((step, index) => step === path[index]);
}

/** The key of `owner` that is `name` in any letter case. */
export function keyLike(owner: object, name: string): string | undefined {
  const folded = name.trim().toLowerCase();
  return Object.keys(owner).findLast((key) => key.trim().toLowerCase() === folded);
}

export function entryOf(owner: unknown, key: string): unknown {
  if (typeof owner !== 'object' || owner === null) return undefined;
  return (owner as Record<string, unknown>)[keyLike(owner, key) ?? key] ?? undefined;
}

export function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

export function valueAt(json: unknown, path: Path): unknown {
  return path.reduce((owner, step) => (typeof step === 'number' ? listOf(owner)[step] : entryOf(owner, step)), json);
}

/** The `type` of a pager, a judge or a heartbeat, in lower case. */
export function writtenType(entry: unknown): string {
  return String(entryOf(entry, 'type')).trim().toLowerCase();
}
