import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Field, Request, View } from '../../main/contract.ts';
import { useAction } from '../bridge.ts';
import { Drill } from '../drill.tsx';
import { Check, ErrorLine, Select } from '../parts.tsx';

type Value = Extract<Request, { type: 'set' }>['value'];
type Of<Kind extends Field['kind']> = Field & { kind: Kind };

const OFF = 'off';

export function Fields({ fields, view }: { fields: Field[]; view: View }): JSX.Element {
  return (
    <div class="fields">
      {fields.map((field) => (
        <FieldView key={field.path.join()} field={field} view={view} />
      ))}
    </div>
  );
}

function FieldView({ field, view }: { field: Field; view: View }): JSX.Element {
  const action = useAction();
  const save = async (value: Value): Promise<boolean> =>
    (await action.send({ type: 'set', path: field.path, value })) !== null;
  const error = <ErrorLine text={action.error ?? field.error} />;
  switch (field.kind) {
    case 'switch':
      return (
        <div class="wide">
          <Check label={field.title} checked={field.on} onChange={save} />
          {error}
        </div>
      );
    case 'choice':
      return (
        <div>
          <Select label={field.title} value={field.value} options={field.options} onChange={save} />
          {error}
        </div>
      );
    case 'group':
      return (
        <fieldset class="wide">
          <legend>{field.title}</legend>
          {error}
          <Fields fields={field.fields} view={view} />
        </fieldset>
      );
    case 'variant':
      return <Variant field={field} view={view} error={error} save={save} />;
    case 'items':
      return <Pagers field={field} view={view} />;
    default:
      return <TextField field={field} error={action.error ?? field.error} save={save} />;
  }
}

interface VariantProps {
  field: Of<'variant'>;
  view: View;
  error: JSX.Element;
  save(value: Value): Promise<boolean>;
}

/** Another type drops the fields of this one, secrets and all, so an arrow key alone does not change it. */
function Variant({ field, view, error, save }: VariantProps): JSX.Element {
  const current = field.type ?? OFF;
  const [draft, setDraft] = useState<string | null>(null);
  const apply = (type: string): Promise<void> => save(type === OFF ? undefined : { type }).then(() => setDraft(null));
  return (
    <div class="wide stack">
      <div class="row bottom-aligned">
        <Select
          label={`${field.title} type`}
          value={draft ?? current}
          options={[OFF, ...field.types]}
          onChange={setDraft}
        />
        {draft !== null && draft !== current && (
          <button type="button" onClick={() => apply(draft)}>
            {field.type ? `Replace ${current}` : 'Set up'}
          </button>
        )}
      </div>
      {error}
      {field.type && <Fields fields={field.fields} view={view} />}
    </div>
  );
}

function Pagers({ field, view }: { field: Of<'items'>; view: View }): JSX.Element {
  const { send, error } = useAction();
  const [type, setType] = useState(field.types[0] ?? '');
  return (
    <div class="wide stack">
      {field.items.length === 0 && <p class="empty">No pager yet, so only this computer can wake you.</p>}
      {field.items.map((item, index) => {
        const name = (item.kind === 'variant' && item.type) || 'pager';
        return (
          // A draft must not pass to the pager that moves up when one is removed.
          <fieldset key={`${index} of ${field.items.length}`}>
            <legend>{name}</legend>
            <ErrorLine text={item.error} />
            {item.kind === 'variant' && <Fields fields={item.fields} view={view} />}
            <div class="row top-aligned">
              <Drill view={view} target={index} label={`Test ${name}`} />
              <button type="button" class="link far" onClick={() => send({ type: 'set', path: item.path })}>
                Remove {name}
              </button>
            </div>
          </fieldset>
        );
      })}
      <div class="row bottom-aligned">
        <Select label="New pager" value={type} options={field.types} onChange={setType} />
        <button type="button" onClick={() => send({ type: 'set', path: [...field.path, -1], value: { type } })}>
          Add
        </button>
      </div>
      <ErrorLine text={error ?? field.error} />
    </div>
  );
}

interface TextFieldProps {
  field: Of<'text' | 'number' | 'lines' | 'secret'>;
  error: string | null;
  save(value: Value): Promise<boolean>;
}

function TextField({ field, error, save }: TextFieldProps): JSX.Element {
  const id = useId();
  // What is being typed stays until it is saved, whatever happens to the file meanwhile.
  const [draft, setDraft] = useState<string | null>(null);
  const isSecret = field.kind === 'secret';

  async function commit(text: string): Promise<void> {
    const isCleared = text.trim() === '';
    if ((isCleared && isSecret) || (await save(isCleared ? undefined : parse(text, field.kind)))) setDraft(null);
  }
  const shared = {
    id,
    value: draft ?? (isSecret ? '' : field.value),
    placeholder: isSecret ? (field.reference ?? (field.isSet ? 'Saved. Type to replace it' : '')) : field.usual,
    'aria-invalid': error !== null,
    'aria-describedby': error ? `${id}-error` : undefined,
    onInput: (event: { currentTarget: { value: string } }) => setDraft(event.currentTarget.value),
    onChange: (event: { currentTarget: { value: string } }) => commit(event.currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{field.title}</label>
      {field.kind === 'lines' ? (
        <textarea {...shared} rows={3} />
      ) : isSecret ? (
        <input {...shared} type="password" />
      ) : (
        <input {...shared} />
      )}
      {isSecret && field.isSet && (
        <button type="button" class="link" aria-label={`Clear ${field.title}`} onClick={() => save(undefined)}>
          Clear
        </button>
      )}
      <ErrorLine text={error} id={`${id}-error`} />
    </div>
  );
}

/** What is no number is passed on as typed, so that the main process can say what is wrong with it. */
function parse(text: string, kind: Field['kind']): Value {
  if (kind === 'lines') return text.split('\n').filter((line) => line.trim() !== '');
  return kind === 'number' && Number.isFinite(Number(text)) ? Number(text) : text.trim();
}
