import path from 'node:path';
import type { Layout } from '../agent.ts';
import { asNumber, asObject, asText, type Json } from '../json.ts';

const ID_IN_NAME = /^rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl$/;

/** `meta` is the payload of a file's first record. */
export function isSubagent(meta: Json): boolean {
  return asText(meta.parent_thread_id) !== null || 'subagent' in asObject(meta.source);
}

/** A subagent's file begins with a copy of its parent's history. */
export function isCopied(record: Json, meta: Json): boolean {
  return (asNumber(record.ordinal) ?? Infinity) < (asNumber(meta.subagent_history_start_ordinal) ?? 0);
}

/** The `CODEX_HOME` that a transcript lies in. */
export function homeOf(transcript: string): string {
  return path.resolve(transcript, '../../../../..');
}

export const layout: Layout = {
  depths: [3],
  isTranscript: (fileName) => fileName.startsWith('rollout-') && fileName.endsWith('.jsonl'),

  identify(file, header) {
    const first = header();
    if (first === undefined) return null;
    const meta = asObject(asObject(first).payload);
    const id = asText(meta.id) ?? ID_IN_NAME.exec(path.basename(file))?.[1] ?? path.basename(file);
    if (!isSubagent(meta)) return { id, isSubagent: false };
    // `session_id` names the top of the tree, also for a subagent's subagent.
    const spawn = asObject(asObject(asObject(meta.source).subagent).thread_spawn);
    const parentId = [meta.session_id, meta.parent_thread_id, spawn.parent_thread_id]
      .map(asText)
      .find((other) => other && other !== id);
    return parentId ? { id, isSubagent: true, parentId } : { id, isSubagent: true };
  },
};
