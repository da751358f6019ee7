import type { UndatedEvent } from '../agent.ts';
import { asNumber, asObject, asText, blocksOf, type Json } from '../json.ts';
import { askedBy, callOf, effectOf, fingerprintImages, isOpenTask, type ToolNames } from '../tools.ts';

const TOOLS: ToolNames = {
  read: /^(read|grep|glob|list|lsp|webfetch|websearch|codesearch)$/,
  edit: /^(edit|multiedit|write|patch|apply_patch)$/,
  delegate: /^task$/,
  shell: /^bash$/,
  question: /^question$/,
  plan: /^plan_(enter|exit)$/,
};
/** Permissions that are named after no tool. */
const FOR_ANY_TOOL = /^(external_directory|doom_loop)$/;
/** A refusal that comes with feedback does not end the turn. */
const REFUSAL =
  /^(?:Error: )?The user (?:rejected permission to use this specific tool call|dismissed this question)\.?$/;

export function callEvent(id: string, tool: string, state: Json): UndatedEvent {
  const input = asObject(state.input);
  const call = callOf(TOOLS, id, tool, input, tool === 'bash' ? asNumber(input.timeout) : null);
  return { type: 'call', call, input: JSON.stringify(input) };
}

export function resultEvents(id: string, tool: string, state: Json): UndatedEvent[] {
  // A command that was ended for its timeout has null.
  const { exit = 0 } = asObject(state.metadata);
  const hasFailed = state.status === 'error' || exit !== 0;
  const text = asText(state.output) ?? asText(state.error) ?? '';
  const rest = fingerprintImages(blocksOf(state.attachments).map(({ url }) => url));
  const result: UndatedEvent = { type: 'result', id, hasFailed, text, rest };
  if (tool !== 'todowrite' || hasFailed) return [result];
  return [result, { type: 'task-list', open: blocksOf(asObject(state.input).todos).filter(isOpenTask).length }];
}

export function wasRefused(state: Json): boolean {
  return REFUSAL.test(asText(state.error) ?? '');
}

export function mayAskFor(tool: string, permission: string): boolean {
  if (askedBy(TOOLS, tool)) return false;
  return permission === tool || permission === effectOf(TOOLS, tool) || FOR_ANY_TOOL.test(permission);
}
