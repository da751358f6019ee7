import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Field, Option } from '../../main/contract/settings.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction } from '../bridge.ts';
import { hourText } from '../format.ts';
import { AgentMark } from '../glance.tsx';
import { ErrorLine, Select } from '../parts.tsx';
import { keyOf, type Value } from './field.ts';
import { Pagers } from './pagers.tsx';
import { TextField } from './text-field.tsx';
import { Toggle } from './toggle.tsx';

const OFF = { value: '', label: 'None' };

export function Fields({ fields, view }: { fields: Field[]; view: View }): JSX.Element {
  return (
    <>
      {fields.map((field) => (
        // Setting up a variant gives it a new entry, and its list must keep the focus.
        <FieldView key={field.kind === 'variant' ? field.path.join() : keyOf(field)} field={field} view={view} />
      ))}
    </>
  );
}

function FieldView({ field, view }: { field: Field; view: View }): JSX.Element {
  const action = useAction();
  const { path, entry, title, hint } = field;
  const save = async (value: Value): Promise<boolean> =>
    (await action.send({ type: 'set', path, entry, value })) !== null;
  const error = action.error ?? field.error;
  const overridden = view.overridden.includes(path.join('.')) && (
    <p class="caution">This night has a choice of its own, under Tonight.</p>
  );
  const notes = (
    <>
      <ErrorLine text={error} />
      {overridden}
    </>
  );
  const select = (value: string, options: Option[], onChange: (value: string) => void): JSX.Element => (
    <Select label={title} hint={hint} value={value} options={options} onChange={onChange}>
      {notes}
    </Select>
  );
  switch (field.kind) {
    case 'switch':
      return (
        <>
          <Toggle
            icon={path[0] === 'agents' && <AgentMark agent={String(path[1])} agentName={title} />}
            label={title}
            hint={hint}
            on={field.on}
            onChange={save}
          />
          {notes}
        </>
      );
    case 'choice':
      return select(field.value, field.options, save);
    case 'hour':
      return select(String(Number(field.value) % 24), hourOptions(view), (hour) => save(Number(hour)));
    case 'zone':
      return select(field.value, zoneOptions(field), (zone) => save(zone || undefined));
    case 'group':
      return (
        <fieldset>
          <legend>{title}</legend>
          {notes}
          <Fields fields={field.fields} view={view} />
        </fieldset>
      );
    case 'variant':
      return (
        <>
          <TypeChoice field={field} save={save} />
          {notes}
          <Fields fields={field.fields} view={view} />
        </>
      );
    case 'items':
      return <Pagers field={field} view={view} fieldsOf={(fields) => <Fields fields={fields} view={view} />} />;
    default:
      return (
        <>
          <TextField field={field} error={error} save={save} onRevert={action.forget} />
          {overridden}
        </>
      );
  }
}

function hourOptions(view: View): Option[] {
  return Array.from({ length: 24 }, (_, hour) => ({ value: String(hour), label: hourText(hour, view) }));
}

/** The zones to choose from, with UTC and the config's own, which the system may not list. */
function zoneOptions({ value, usual }: Field & { kind: 'zone' }): Option[] {
  const zones = new Set([...Intl.supportedValuesOf('timeZone'), 'UTC', value || 'UTC']);
  return [
    { value: '', label: `This computer's (${usual})` },
    ...[...zones].map((zone) => ({ value: zone, label: zone })),
  ];
}

interface TypeChoiceProps {
  field: Field & { kind: 'variant' };
  save(value: Value): Promise<boolean>;
}

/**
 * Chooses a pager's or a judge's type. That drops its fields, secrets and all, so an arrow key alone does not change
 * it.
 */
function TypeChoice({ field, save }: TypeChoiceProps): JSX.Element {
  const current = field.type ?? OFF.value;
  const [draft, setDraft] = useState<string | null>(null);
  const apply = (type: string): Promise<void> => save(type ? { type } : undefined).then(() => setDraft(null));
  return (
    <Select
      label={field.title}
      hint={field.hint}
      value={draft ?? current}
      options={[OFF, ...field.types]}
      onChange={setDraft}
    >
      {draft !== null && draft !== current && (
        <button type="button" onClick={() => apply(draft)}>
          {draft === OFF.value ? 'Remove' : field.type ? 'Replace' : 'Set up'}
        </button>
      )}
    </Select>
  );
}
