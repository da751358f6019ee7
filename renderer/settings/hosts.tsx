import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { HostView } from '../../main/contract/readiness.ts';
import { useAction, useAnswer } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { ErrorLine, Row, Select, Sign } from '../parts.tsx';
import { Section } from './section.tsx';

const WAYS = [
  { value: 'ssh', label: 'ssh' },
  { value: 'command', label: 'A command, as for a container' },
];
const NO_HOST = { name: '', way: 'ssh', ssh: '', command: '', node: '' };

export function Hosts({ hosts }: { hosts: HostView[] }): JSX.Element {
  const { send, error } = useAction();
  const [news, setNews] = useState<string[]>([]);
  const status = useRef<HTMLDivElement>(null);

  async function remove(name: string): Promise<void> {
    setNews([`Removing ${name}…`]);
    // The button is about to go.
    status.current?.focus();
    setNews((await send({ type: 'remove-host', name }))?.answer ?? []);
  }
  return (
    <Section title="Other machines" isFolded needsAttention={hosts.length > 0}>
      <small>A server, a container or WSL. It needs only Node.</small>
      {hosts.map((host) => (
        <Host key={host.name} host={host} onRemove={() => remove(host.name)} />
      ))}
      <div role="status" tabIndex={-1} ref={status} class="news">
        {news.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
      <ErrorLine text={error} />
      <NewHost taken={hosts.map(({ name }) => name)} onNews={setNews} />
    </Section>
  );
}

function Host({ host, onRemove }: { host: HostView; onRemove(): void }): JSX.Element {
  const { send, error } = useAction();
  const { name, via, state, status, text, fix } = host;
  // The next scan may be seconds away, so the host's own answer is shown until then.
  const [hasHooks, setHooks] = useState(host.hooks);
  useEffect(() => setHooks(host.hooks), [host.hooks]);
  const [advice, setAdvice] = useState<string[]>([]);
  const [isAsking, setAsking] = useState(false);

  async function switchHooks(): Promise<void> {
    const reply = await send({ type: 'host-hooks', name, on: !hasHooks });
    if (!reply) return;
    setHooks(reply.answer.installed);
    setAdvice(reply.answer.advice);
  }
  return (
    <fieldset>
      <legend>{name}</legend>
      <div class="finding">
        <Sign status={status} />
        <div>
          {text}
          {fix && <small>{fix}</small>}
          {via && <small>Reached by: {via}</small>}
        </div>
      </div>
      <div class="row">
        {state === 'up' && (
          <button type="button" onClick={switchHooks}>
            {hasHooks ? "Remove its agents' hooks" : 'Add hooks to its agents'}
          </button>
        )}
        <button type="button" class="link far" aria-expanded={isAsking} onClick={() => setAsking(!isAsking)}>
          Remove {name}…
        </button>
      </div>
      {isAsking && (
        <div class="row">
          <span>Its runs will wake you no more.</span>
          <button type="button" onClick={onRemove}>
            Stop watching {name}
          </button>
        </div>
      )}
      <div role="status" class="news">
        {advice.map((line) => (
          <small key={line}>{line}</small>
        ))}
      </div>
      <ErrorLine text={error} />
    </fieldset>
  );
}

function NewHost({ taken, onNews }: { taken: string[]; onNews(lines: string[]): void }): JSX.Element {
  const { send, error, forget } = useAction();
  const [form = NO_HOST, setForm] = useDraft<typeof NO_HOST>('new-host');
  const [isConnecting, setConnecting] = useState(false);
  const suggestions = useAnswer({ type: 'ssh-names' })?.filter((name) => !taken.includes(name));
  const isSsh = form.way === 'ssh';

  async function add(event: Event): Promise<void> {
    event.preventDefault();
    if (isConnecting) return;
    const given = (text: string): string | undefined => text.trim() || undefined;
    const way = isSsh ? { ssh: given(form.ssh) } : { command: form.command };
    setConnecting(true);
    forget();
    onNews([]);
    const reply = await send({ type: 'add-host', name: form.name, ...way, node: given(form.node) });
    setConnecting(false);
    if (!reply) return;
    onNews([`Added ${form.name}. Hooks in its agents' settings let you continue and answer its runs.`]);
    setForm();
  }
  const field = (key: keyof typeof NO_HOST, label: string, hint: string): JSX.Element => (
    <Row key={key} id={`host-${key}`} label={label} hint={hint}>
      <input
        id={`host-${key}`}
        aria-describedby={`host-${key}-hint`}
        list={isSsh && key !== 'node' ? 'ssh-names' : undefined}
        spellcheck={false}
        value={form[key]}
        onInput={(event) => setForm({ ...form, [key]: event.currentTarget.value })}
      />
    </Row>
  );
  return (
    <form onSubmit={add}>
      {field('name', 'New machine', 'Such as a name from your ssh config.')}
      <Select label="Reach it by" value={form.way} options={WAYS} onChange={(way) => setForm({ ...form, way })} />
      {isSsh
        ? field('ssh', 'Target for ssh', 'Such as dev@box.example. If empty, it is the name.')
        : field('command', 'Command that runs a program there', 'Such as: docker exec -i dev')}
      {field('node', 'Path of Node there', 'If empty, it is looked for.')}
      <datalist id="ssh-names">
        {suggestions?.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <div class="row">
        <button type="submit" aria-disabled={isConnecting}>
          {isConnecting ? 'Connecting…' : 'Connect and add'}
        </button>
      </div>
      <ErrorLine text={error} />
    </form>
  );
}
