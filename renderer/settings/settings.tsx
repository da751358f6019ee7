import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { SettingsForm, SettingsTab } from '../../main/contract/settings.ts';
import type { View } from '../../main/contract/view.ts';
import { useAction, useAnswer } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { Drill } from '../drill.tsx';
import { ErrorLine, Tabs } from '../parts.tsx';
import { hasError } from './field.ts';
import { Fields } from './fields.tsx';
import { Hosts } from './hosts.tsx';
import { RemedyPreset } from './remedy-presets.tsx';
import { Section } from './section.tsx';
import { Switches } from './switches.tsx';
import { ThisComputer } from './this-computer.tsx';

const TABS: SettingsTab[] = ['Waking me', 'What it may do', 'What to watch', 'This computer', 'Advanced'];

/** Controls that are no setting of the config, by the setting whose section they end. */
const EXTRAS: Record<string, (view: View) => JSX.Element | false> = {
  wristband: (view) =>
    view.snapshot.pagers.some(({ name }) => name === 'pavlok') ? (
      <Drill view={view} target="pavlok" label="Test with a real shock…" />
    ) : (
      view.wristband === 'none' && <small>None was found. Install pavlok, or add the Pavlok cloud above.</small>
    ),
  // Choosing to revive installs the hooks, so their switch is read again.
  'nudge.enabled': (view) => <Switches key={view.remedyPreset.chosen} names={['hooks']} />,
};

interface SettingsProps {
  view: View;
  tab: SettingsTab;
  onTab(tab: SettingsTab): void;
}

export function Settings({ view, tab, onTab }: SettingsProps): JSX.Element {
  const form = useAnswer({ type: 'settings' }, view.settingsStamp);
  const sections = form?.sections ?? [];
  const flagged = sections.filter(({ fields }) => fields.some(hasError)).map((section) => section.tab);
  // A host's agents and hooks are not in the view, so it is also asked for as time passes.
  const { snapshot, settingsStamp } = view;
  const hosts =
    useAnswer({ type: 'hosts' }, [settingsStamp, snapshot.hosts, snapshot.problems, Math.floor(Date.now() / 10_000)]) ??
    [];
  if (hosts.some(({ status }) => status === 'fail')) flagged.push('What to watch');
  return (
    <>
      <div class="row settings-head">
        <h1>Settings</h1>
        <Tabs label="Settings" names={TABS} current={tab} flagged={flagged} onChoose={onTab} />
      </div>
      {form?.notes.map((note) => (
        <ErrorLine key={note} text={note} />
      ))}
      {tab === 'What it may do' && <RemedyPreset view={view} />}
      {sections
        .filter((section) => section.tab === tab)
        .map(({ title, text, isFolded, fields }) => (
          <Section
            key={title}
            title={title}
            isFolded={isFolded}
            needsAttention={fields.some((field) => hasError(field) || view.overridden.includes(field.path.join('.')))}
          >
            {text && <small>{text}</small>}
            <Fields fields={fields} view={view} />
            {fields.map(({ path }) => EXTRAS[path.join('.')]?.(view))}
          </Section>
        ))}
      {tab === 'What to watch' && sections.length > 0 && <Hosts hosts={hosts} />}
      {tab === 'This computer' && <ThisComputer view={view} />}
      {tab === 'Advanced' && <small>Each change is saved at once to {form?.file}</small>}
      {form?.removed && <Removed key={form.removed.id} {...form.removed} />}
    </>
  );
}

function Removed({ id, name }: NonNullable<SettingsForm['removed']>): JSX.Element | null {
  const { send, error } = useAction();
  const [dismissed = 0, dismiss] = useDraft<number>('dismissed-removal');
  const [offered = 0, offer] = useDraft<number>('offered-removal');
  const undo = useRef<HTMLButtonElement>(null);
  // The button that removed it has gone, so this one takes the focus, once.
  useEffect(() => {
    if (id <= offered) return;
    undo.current?.focus();
    offer(id);
  }, []);
  if (id <= dismissed) return null;
  return (
    <div class="removed row" role="status">
      <span>Removed: {name}</span>
      <button type="button" ref={undo} onClick={() => send({ type: 'undo' })}>
        Undo
      </button>
      <button type="button" class="link far" onClick={() => dismiss(id)}>
        Dismiss
      </button>
      <ErrorLine text={error} />
    </div>
  );
}
