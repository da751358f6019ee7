import { CircleCheck, CircleX, type LucideIcon, TriangleAlert } from 'lucide-preact';
import type { ComponentChildren, InputHTMLAttributes, JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Readiness } from '../main/contract/readiness.ts';
import type { Option } from '../main/contract/settings.ts';
import { ask } from './bridge.ts';

export function Card({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {children}
    </section>
  );
}

export function ErrorLine({ text, id }: { text?: string | null; id?: string }): JSX.Element | null {
  if (!text) return null;
  return (
    <p class="error" role="alert" id={id}>
      {text.charAt(0).toUpperCase() + text.slice(1)}
    </p>
  );
}

/** Gives the handlers of a button that copies `text`. It counts as copied until the button is left. */
export function useCopy(text: string): [isCopied: boolean, handlers: { onClick(): void; onBlur(): void }] {
  const [isCopied, setCopied] = useState(false);
  const onClick = () => ask({ type: 'copy', text }).then(() => setCopied(true));
  return [isCopied, { onClick, onBlur: () => setCopied(false) }];
}

/** A line to paste elsewhere, and its button. */
export function Copy({ text, label = 'Copy' }: { text: string; label?: string }): JSX.Element {
  const [isCopied, handlers] = useCopy(text);
  return (
    <>
      <code>{text}</code>
      <button type="button" {...handlers}>
        {isCopied ? 'Copied' : label}
      </button>
    </>
  );
}

interface CheckProps {
  label: string;
  hint?: string | null;
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Check({ label, hint, checked, onChange }: CheckProps): JSX.Element {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

type LabelledInputProps = InputHTMLAttributes & { label: string; onValue(value: string): void };

/** An input with its label above it. */
export function LabelledInput({ label, onValue, ...attributes }: LabelledInputProps): JSX.Element {
  return (
    <label class="stack tight">
      {label}
      <input {...attributes} onInput={(event) => onValue(event.currentTarget.value)} />
    </label>
  );
}

interface RowProps {
  /** Of the control. */
  id: string;
  label: string;
  hint?: string | null;
  children: ComponentChildren;
}

/** A setting: its name on the left, and its control on the right. */
export function Row({ id, label, hint, children }: RowProps): JSX.Element {
  return (
    <div class="setting">
      <div>
        <label for={id}>{label}</label>
        {hint && <small id={`${id}-hint`}>{hint}</small>}
      </div>
      <div class="row control">{children}</div>
    </div>
  );
}

interface SelectProps {
  label: string;
  hint?: string | null;
  value: string;
  options: Option[];
  onChange(value: string): void;
  children?: ComponentChildren;
}

export function Select({ label, hint, value, options, onChange, children }: SelectProps): JSX.Element {
  const id = useId();
  return (
    <Row id={id} label={label} hint={hint}>
      <select
        id={id}
        value={value}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      {children}
    </Row>
  );
}

interface TabsProps<Name extends string> {
  label: string;
  names: readonly Name[];
  current: Name;
  /** Those that hold a mistake. */
  flagged?: Name[];
  onChoose(name: NoInfer<Name>): void;
}

export function Tabs<Name extends string>({ label, names, current, flagged, onChoose }: TabsProps<Name>): JSX.Element {
  return (
    <nav class="tabs" aria-label={label}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          aria-current={name === current ? 'page' : undefined}
          onClick={() => onChoose(name)}
        >
          {name}
          {flagged?.includes(name) && <Sign status="fail" label=", with a mistake" />}
        </button>
      ))}
    </nav>
  );
}

const SIGNS: Record<Readiness['status'], { Icon: LucideIcon; tone: string; label: string }> = {
  fail: { Icon: CircleX, tone: 'bad', label: 'Failed' },
  warn: { Icon: TriangleAlert, tone: 'slow', label: 'Warning' },
  ok: { Icon: CircleCheck, tone: 'good', label: 'Passed' },
};

export function Sign({ status, label }: { status: Readiness['status']; label?: string }): JSX.Element {
  const { Icon, tone, label: usualLabel } = SIGNS[status];
  return (
    <span class={`sign ${tone}`} role="img" aria-label={label ?? usualLabel}>
      <Icon />
    </span>
  );
}
