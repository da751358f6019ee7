import { fingerprint } from '../base/fingerprint.ts';
import { DAY } from '../base/time.ts';
import type { Call } from '../core/session/events.ts';
import { asText, type Json } from './json.ts';

/** Matches the names of an agent's tools, by what they do. A `shell` tool takes a `command`. */
export interface ToolNames {
  read: RegExp;
  edit: RegExp;
  delegate: RegExp;
  shell?: RegExp;
  question?: RegExp;
  plan?: RegExp;
}

export function effectOf(names: ToolNames, tool: string): Call['effect'] {
  return (['read', 'edit', 'delegate'] as const).find((effect) => names[effect].test(tool)) ?? 'other';
}

export function askedBy(names: ToolNames, tool: string): Call['asks'] {
  return (['question', 'plan'] as const).find((asks) => names[asks]?.test(tool)) ?? null;
}

/** A timeout counts for a day at most, as it puts off the page for a stall. */
export function callOf(names: ToolNames, id: string, tool: string, args: Json, timeoutMs: number | null): Call {
  return {
    id,
    tool,
    asks: askedBy(names, tool),
    effect: effectOf(names, tool),
    timeoutMs: timeoutMs && Math.min(timeoutMs, DAY),
    command: names.shell?.test(tool) ? asText(args.command) : null,
  };
}

/** A result's `rest`, by which two results with the same text and other images differ. */
export function fingerprintImages(images: unknown[]): string {
  return images
    .flatMap((image) => asText(image) ?? [])
    .map(fingerprint)
    .join();
}

export function isOpenTask({ status }: Json): boolean {
  return status === 'pending' || status === 'in_progress';
}
