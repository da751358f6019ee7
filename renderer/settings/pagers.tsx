import { BellRing, type LucideIcon, Send, Smartphone, SquareTerminal, Watch, Webhook } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import type { Field, Item, Subscription } from '../../main/contract/settings.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction } from '../bridge.ts';
import { DrillButton, DrillResult } from '../drill.tsx';
import { ErrorLine, Select } from '../parts.tsx';
import { Subscribe } from '../subscribe.tsx';
import { hasError, useFold } from './field.ts';
import { PairPhone } from './pairing.tsx';

const ICONS: Record<string, LucideIcon> = {
  ntfy: Smartphone,
  pushover: Smartphone,
  telegram: Send,
  'pavlok-cloud': Watch,
  webhook: Webhook,
  command: SquareTerminal,
};

interface PagersProps {
  field: Field & { kind: 'items' };
  view: View;
  fieldsOf(fields: Field[]): JSX.Element;
}

export function Pagers({ field, view, fieldsOf }: PagersProps): JSX.Element {
  const { send, error } = useAction();
  const [type, setType] = useState(field.types[0]?.value ?? '');
  // The first ntfy pager needs nothing typed: it gets a private topic on the public server.
  const isFirstNtfy = type === 'ntfy' && !field.items.some((item) => item.kind === 'variant' && item.type === type);
  const add = (): unknown =>
    send(isFirstNtfy ? { type: 'add-ntfy' } : { type: 'set', path: [...field.path, -1], value: { type } });
  return (
    <>
      {field.items.length === 0 && (
        <p class="quiet">
          {view.wristband === 'on'
            ? 'The popup and the wristband wake you. With a phone, you can answer before a shock.'
            : 'So far only this computer can wake you.'}
        </p>
      )}
      {field.items.map(
        (item) =>
          item.entry !== null && (
            <Pager key={item.entry} item={item} entry={item.entry} view={view} fieldsOf={fieldsOf} />
          ),
      )}
      <Select label="Add a way" value={type} options={field.types} onChange={setType}>
        <button type="button" onClick={add}>
          Add
        </button>
      </Select>
      <ErrorLine text={error ?? field.error} />
    </>
  );
}

type PagerProps = Omit<PagersProps, 'field'> & { item: Item; entry: number };

/** One line, which opens to its settings. */
function Pager({ item, entry, view, fieldsOf }: PagerProps): JSX.Element {
  const { send, error } = useAction();
  const [isOpen, setOpen] = useFold(hasError(item));
  const id = useId();
  const { type = null, fields = [] } = item.kind === 'variant' ? item : {};
  const rare = fields.filter(({ isRare }) => isRare);
  const Icon = ICONS[type ?? ''] ?? BellRing;
  return (
    <fieldset class="entry" aria-labelledby={id}>
      <div class="entry-head">
        <Icon />
        <div>
          <strong id={id}>{item.title}</strong>
          <small>{item.destination}</small>
        </div>
        <DrillButton view={view} target={entry} label="Test" name={`Test ${item.title}`} send={send} />
        <button type="button" aria-expanded={isOpen} aria-label={`Edit ${item.title}`} onClick={() => setOpen(!isOpen)}>
          Edit
        </button>
        <button
          type="button"
          class="link"
          aria-label={`Remove ${item.title}`}
          onClick={() => send({ type: 'set', path: item.path, entry })}
        >
          Remove
        </button>
      </div>
      <ErrorLine text={error ?? item.error} />
      <DrillResult view={view} target={entry} />
      {isOpen && (
        <>
          {fieldsOf(fields.filter(({ isRare }) => !isRare))}
          {type === 'telegram' && <PairPhone entry={entry} />}
          {rare.length > 0 && (
            <details>
              <summary>More settings{rare.some(hasError) && <span class="error">, with a mistake</span>}</summary>
              {fieldsOf(rare)}
            </details>
          )}
        </>
      )}
      {type === 'ntfy' && <Topic entry={entry} stamp={view.settingsStamp} />}
    </fieldset>
  );
}

/** The topic is a secret, so it is fetched only when it is asked for. */
function Topic({ entry, stamp }: { entry: number; stamp: string }): JSX.Element {
  const { send, error } = useAction();
  const [subscription, setSubscription] = useState<Subscription | null>(null);
  useEffect(() => setSubscription(null), [stamp]);
  async function toggle(): Promise<void> {
    setSubscription(subscription ? null : ((await send({ type: 'subscription', entry }))?.answer ?? null));
  }
  return (
    <>
      <button type="button" class="link topic" aria-expanded={subscription !== null} onClick={toggle}>
        Topic and QR code
      </button>
      <ErrorLine text={error} />
      {subscription && <Subscribe {...subscription} />}
    </>
  );
}
