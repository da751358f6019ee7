import { useEffect, useState } from 'preact/hooks';
import { ask } from './bridge.ts';

const drafts = new Map<string, unknown>();
const listeners = new Set<() => void>();

/** Fetches the drafts that the main process has kept. It must finish before the first one is used. */
export async function loadDrafts(): Promise<void> {
  for (const [key, json] of Object.entries(await ask({ type: 'drafts' }))) drafts.set(key, JSON.parse(json));
}

export function readDraft<Value>(key: string): Value | undefined {
  return drafts.get(key) as Value | undefined;
}

/** Keeps a draft. A secret stays in its window, so that no other can be told one. */
function writeDraft(key: string, value: unknown, isSecret = false): void {
  drafts.set(key, value);
  if (!isSecret) void ask({ type: 'draft', key, json: JSON.stringify(value) }).catch(() => {});
  for (const listener of listeners) listener();
}

/** Like `useState`, for what a person has entered and not saved: it outlives the page and the window. */
export function useDraft<Value>(key: string, isSecret = false): [Value | undefined, (value?: Value) => void] {
  const [, redraw] = useState({});
  useEffect(() => {
    const listener = (): void => redraw({});
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, []);
  return [readDraft(key), (value) => writeDraft(key, value, isSecret)];
}
