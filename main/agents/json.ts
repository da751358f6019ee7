// Records are read by hand: there are millions of them, most are skipped, and a strange field must not cost the rest.

export type Json = Record<string, unknown>;

export function asObject(value: unknown): Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Json) : {};
}

export function asObjects(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(asObject) : [];
}

export function asText(value: unknown): string | null {
  return typeof value === 'string' && value !== '' ? value : null;
}

export function asNumber(value: unknown): number | null {
  return typeof value === 'number' && Number.isFinite(value) ? value : null;
}

/** A number of things, or 0. */
export function asCount(value: unknown): number {
  return Math.max(0, Math.round(asNumber(value) ?? 0));
}

const LAST_PLAUSIBLE_TIME = Date.UTC(2200, 0);

/** An ISO text, or seconds or milliseconds since 1970. */
export function asTime(value: unknown): number | null {
  const number = typeof value === 'string' ? Date.parse(value) : (asNumber(value) ?? Number.NaN);
  const time = typeof value === 'number' && number < 1e11 ? number * 1000 : number;
  return time > 0 && time < LAST_PLAUSIBLE_TIME ? Math.round(time) : null;
}

/** Content is a text, or a list of blocks. */
export function blocksOf(content: unknown): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
}

export function textOf(content: unknown): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === 'text' ? (asText(block.text) ?? []) : []))
    .join('\n');
}
