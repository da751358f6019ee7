import fs from 'node:fs';
import { applyEdits, createScanner, modify, type Node, parseTree } from 'jsonc-parser';
import { errorText } from '../base/text.ts';
import { type Complaint, coerce, complaintText } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { jsonText, parseObject, readTextFile, replaceFile } from '../storage/text-file.ts';
import { isWithin, keyLike, type Path } from '../storage/written-json.ts';
import { causeOf, statOrNull } from '../system/files.ts';
import { CONFIG_LIMIT, lastGoodPath } from './loading.ts';
import { settingsSchema } from './settings.ts';

/** An undefined value removes the setting. The index -1 appends to a list. */
export interface Edit {
  path: Path;
  value: unknown;
}

export class SettingRefused extends Error {
  constructor(readonly complaint: Complaint) {
    super(complaintText(complaint));
  }
}

/** The file as it is written, mistakes and all. */
export type WrittenConfig = { text: string; json: Record<string, unknown>; complaints: Complaint[] };

/** Throws if the file cannot be parsed. */
export function readWritten(places: Places): WrittenConfig {
  try {
    const text = statOrNull(places.config) ? readTextFile(places.config, CONFIG_LIMIT) : '';
    return inspect(text.trim() === '' ? '{}\n' : text);
  } catch (error) {
    throw new Error(`${places.config} ${errorText(error)}. Mend it by hand first.`);
  }
}

/** Changes settings in place, keeping comments, unknown keys and the user's spelling of known ones. All or nothing. */
export function editConfig(places: Places, edits: Edit[]): void {
  const { text, complaints } = previewEdits(places, edits);
  for (const { path, value } of edits) {
    // A new pager is added empty, and filled in field by field.
    const refusal = complaints.find((complaint) => complaint.text !== 'is missing' && isWithin(complaint.path, path));
    if (refusal && value !== undefined) throw new SettingRefused(refusal);
  }
  const isRemoval = edits.some(({ value }) => value === undefined);
  writeConfig(places, text, isRemoval);
}

/** The file as these edits would leave it. */
export function previewEdits(places: Places, edits: Edit[]): WrittenConfig {
  return inspect(edits.reduce(applyEdit, readWritten(places).text));
}

export function writeConfig(places: Places, text: string, isRemoval = false): void {
  try {
    // What was removed on purpose must not come back as the last good value.
    if (isRemoval)
      replaceFile(lastGoodPath(places), jsonText(coerce(settingsSchema, parseObject(text), {}).value), 0o600);
    replaceFile(places.config, encodedLike(places.config, text), 0o600);
  } catch (error) {
    throw new Error(`${places.config} cannot be written: ${causeOf(error)}`);
  }
}

/** Keeps a file's byte order mark and the encoding that it announces, by which PowerShell reads the file too. */
function encodedLike(file: string, text: string): Buffer {
  const old = statOrNull(file) ? fs.readFileSync(file) : Buffer.alloc(0);
  const marked = `\uFEFF${text}`;
  const forms = [Buffer.from(marked), Buffer.from(marked, 'utf16le'), Buffer.from(marked, 'utf16le').swap16()];
  return forms.find((form) => form.subarray(0, 2).equals(old.subarray(0, 2))) ?? Buffer.from(text);
}

function inspect(text: string): WrittenConfig {
  const json = parseObject(text);
  return { text, json, complaints: coerce(settingsSchema, json, {}).complaints };
}

function applyEdit(text: string, { path, value }: Edit): string {
  const written: Path = [];
  let owner: unknown = parseObject(text);
  for (const step of path) {
    const isList = Array.isArray(owner);
    const isContainer = typeof owner === 'object' && owner !== null;
    if (owner !== undefined && (!isContainer || isList !== (typeof step === 'number'))) {
      // A list of one written as its item, or a null where a section belongs.
      const node = nodeAt(text, written);
      const item = isContainer && node ? text.slice(node.offset, node.offset + node.length) : '';
      const proper = typeof step === 'number' ? `[${item}]` : '{}';
      return applyEdit(node ? replaced(text, node, proper) : text, { path, value });
    }
    const key = typeof step === 'string' && isContainer ? (keyLike(owner as object, step) ?? step) : step;
    written.push(key);
    owner = (owner as Record<string | number, unknown> | undefined)?.[key];
  }
  const node = nodeAt(text, written);
  if (value === undefined) return node ? cutOut(text, node.parent?.type === 'property' ? node.parent : node) : text;
  return node ? replaced(text, node, JSON.stringify(value)) : inserted(text, written, value);
}

/** The node at a path. Of a key that is written twice, the last counts. */
function nodeAt(text: string, path: Path): Node | undefined {
  return path.reduce<Node | undefined>(
    (node, step) =>
      typeof step === 'number'
        ? node?.children?.[step]
        : node?.children?.findLast((entry) => entry.children?.[0]?.value === step)?.children?.[1],
    parseTree(text),
  );
}

function replaced(text: string, { offset, length }: Node, content: string): string {
  return applyEdits(text, [{ offset, length, content }]);
}

function inserted(text: string, path: Path, value: unknown): string {
  const depth = path.findIndex((_, index) => !nodeAt(text, path.slice(0, index + 1)));
  const last = nodeAt(text, path.slice(0, depth))?.children?.at(-1);
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const end = last ? last.offset + last.length : 0;
  // jsonc-parser inserts in front of a trailing comment, which would then stand beside the wrong setting.
  const [comment = ''] = (last && /^[ \t]*\/\/[^\r\n]*/.exec(text.slice(end))) ?? [];
  const bare = text.slice(0, end) + text.slice(end + comment.length);
  const result = applyEdits(
    bare,
    modify(bare, [...path], value, { formattingOptions: { insertSpaces: true, tabSize: 2, eol } }),
  );
  const moved = nodeAt(result, path.slice(0, depth))?.children?.at(-2);
  const afterComma = moved ? result.indexOf(',', moved.offset + moved.length) + 1 : 0;
  return result.slice(0, afterComma) + comment + result.slice(afterComma);
}

/** Removes a setting's text. jsonc-parser's own removal takes the neighbour's comment with it. */
function cutOut(text: string, node: Node): string {
  const commaAfter = (from: Node): number | null => {
    const scanner = createScanner(text, true);
    scanner.setPosition(from.offset + from.length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : null;
  };
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(node) ?? (previous ? commaAfter(previous) : null);
  const lineBreak = /\r?\n[ \t]*$/.exec(text.slice(0, node.offset))?.[0].length ?? 0;
  const isAloneOnItsLines = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(node.offset + node.length));
  const lead = isAloneOnItsLines ? lineBreak : 0;
  const cuts = [{ offset: node.offset - lead, length: node.length + lead, content: '' }];
  if (comma !== null) cuts.push({ offset: comma, length: 1, content: '' });
  return applyEdits(text, cuts);
}
