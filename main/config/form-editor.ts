import { isDeepStrictEqual } from 'node:util';
import { errorText } from '../base/text.ts';
import type { Field, SettingAddress, SettingsForm } from '../contract/settings.ts';
import { complaintText } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { isWithin, type Path, valueAt } from '../storage/written-json.ts';
import { editConfig, readWritten, type WrittenConfig, writeConfig } from './editor.ts';
import { settingsFields } from './form.ts';
import { arrange } from './layout.ts';

/** A pager, the judge or the heartbeat, as it was last read. */
interface Entry {
  id: number;
  path: Path;
  value: unknown;
}

interface Removal {
  id: number;
  name: string;
  address: SettingAddress;
  value: unknown;
  textBefore: string;
  textAfter: string;
}

/**
 * The config as the window edits it, while a person may be editing the file too. An entry is known by its content and
 * not by its place: it keeps its id when it moves or is changed from here, and loses it when it is changed elsewhere.
 */
export class FormEditor {
  private entries: Entry[] = [];
  private readonly removals: Removal[] = [];
  private lastId = 0;

  constructor(private readonly places: Places) {}

  form(): SettingsForm {
    const removal = this.removals.at(-1);
    const common = { file: this.places.config, removed: removal ? { id: removal.id, name: removal.name } : null };
    try {
      const { fields, complaints } = this.read();
      const unknown = complaints.filter(({ text }) => text === 'is not a known setting');
      const notes = unknown.map(complaintText);
      return { ...common, sections: arrange(fields), notes };
    } catch (error) {
      return { ...common, sections: [], notes: [errorText(error)] };
    }
  }

  /** An entry as it is written, secrets and all. */
  written(id: number): unknown {
    this.read();
    return this.entry(id).value;
  }

  /** An undefined value removes the setting. */
  set(address: SettingAddress, value: unknown): void {
    const before = this.read();
    const entry = address.entry === null ? null : this.entry(address.entry);
    const path = entry ? [...entry.path, ...address.path.slice(entry.path.length)] : address.path;
    editConfig(this.places, [{ path, value }]);

    const after = readWritten(this.places);
    const isWhole = path.length === entry?.path.length;
    if (isWhole) this.entries = this.entries.filter((other) => other !== entry);
    else if (entry) entry.value = valueAt(after.json, entry.path);

    // Anything else can be read off the screen, and typed again.
    const field = fieldAt(before.fields, path);
    if (field && (isWhole || (value === undefined && field.kind === 'secret'))) {
      this.removals.push({
        id: ++this.lastId,
        name: field.title,
        address: { path, entry: isWhole ? null : address.entry },
        value: valueAt(before.json, path),
        textBefore: before.text,
        textAfter: after.text,
      });
    }
  }

  /** Takes back the latest removal: to the letter if the file is as that left it, and otherwise by its value. */
  undo(): void {
    const removal = this.removals.at(-1);
    if (!removal) return;
    const { address, value, textBefore, textAfter } = removal;
    const isPager = typeof address.path.at(-1) === 'number';
    if (readWritten(this.places).text === textAfter) writeConfig(this.places, textBefore);
    else this.set(isPager ? { entry: null, path: address.path.with(-1, -1) } : address, value);
    this.removals.pop();
  }

  private entry(id: number): Entry {
    const entry = this.entries.find((known) => known.id === id);
    if (!entry) throw new Error('This has just been changed or removed in config.json, so nothing was done.');
    return entry;
  }

  private read(): WrittenConfig & { fields: Field[] } {
    const written = readWritten(this.places);
    const unclaimed = new Set(this.entries);
    this.entries = [];
    const fields = settingsFields(written.json, written.complaints, (path, value) => {
      const known = [...unclaimed].find((old) => old.path[0] === path[0] && isDeepStrictEqual(old.value, value));
      if (known) unclaimed.delete(known);
      const id = known?.id ?? ++this.lastId;
      this.entries.push({ id, path, value });
      return id;
    });
    return { ...written, fields };
  }
}

function fieldAt(fields: Field[], path: Path): Field | undefined {
  const field = fields.find((candidate) => isWithin(path, candidate.path));
  if (!field || field.path.length === path.length) return field;
  return fieldAt('items' in field ? field.items : 'fields' in field ? field.fields : [], path);
}
