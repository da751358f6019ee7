import type { JSX } from 'preact';
import type { WhenIdle } from '../../main/contract/snapshot.ts';
import type { View } from '../../main/contract/view.ts';
import { ask, useAction } from '../bridge.ts';
import { useDraft } from '../drafts.ts';
import { minutesText } from '../format.ts';
import { Card, Check, ErrorLine, LabelledInput, Row, Select } from '../parts.tsx';
import { HostPath, type PathUse } from './host-path.tsx';

type Choices = Pick<Mission, 'name' | 'watchNow' | 'projects' | 'nudge' | 'restart' | 'whenIdle'> & {
  hours: string;
  spec: string;
  plan: string;
  budget: string;
};
type Mission = NonNullable<View['snapshot']['mission']>;

const FILE_HINTS = {
  plan: 'With a Markdown plan, a run has finished when the agent has ticked every box.',
  spec: 'With a spec, you are told when the work strays from it.',
};

/**
 * The form that arms. It sends only what the person has changed, so the rest goes on following the settings, or whoever
 * armed.
 */
export function ArmForm({ view, onArmed }: { view: View; onArmed(): void }): JSX.Element {
  const { mission } = view.snapshot;
  const { send, error } = useAction();
  const [changed, setChanged] = useDraft<Partial<Choices>>(`arm ${mission?.startedUtc}`);
  const [isOpen = false, setOpen] = useDraft<boolean>('arm-details');
  const form: Choices = {
    name: mission?.name ?? '',
    hours: '',
    watchNow: mission?.watchNow ?? false,
    projects: mission && !mission.everyFolder ? mission.projects : [],
    spec: mission?.spec ?? '',
    plan: mission?.plan ?? '',
    nudge: mission?.nudge ?? view.usual.nudge,
    restart: mission?.restart ?? view.usual.restart,
    whenIdle: mission?.whenIdle ?? view.usual.whenIdle,
    budget: view.overridden.includes('budgetUsd') ? String(mission?.budgetUsd) : '',
    ...changed,
  };
  const hoursLeft = (): number | undefined =>
    mission ? (Date.parse(mission.expiresUtc) - Date.now()) / 3_600_000 : undefined;
  const hasOnlySessions = mission?.projects.length === 0 && !mission.everyFolder;
  const change = (changes: Partial<Choices>): void => setChanged({ ...changed, ...changes });

  async function arm(event: Event): Promise<void> {
    event.preventDefault();
    const { budget, ...choices } = changed ?? {};
    const reply = await send({
      type: 'arm',
      ...choices,
      budgetUsd: budget === undefined ? undefined : Number(budget) || null,
      hours: form.hours === '' ? hoursLeft() : Number(form.hours),
      nudge: changed?.nudge === view.usual.nudge ? null : changed?.nudge,
      restart: changed?.restart === view.usual.restart ? null : changed?.restart,
      whenIdle: changed?.whenIdle === view.usual.whenIdle ? null : changed?.whenIdle,
    });
    if (!reply) return;
    setChanged();
    onArmed();
  }
  function choose(field: PathUse, path: string): void {
    change({ [field]: field === 'projects' ? [...new Set([...form.projects, path])] : path });
  }
  async function pick(field: PathUse): Promise<void> {
    const picked = await ask({ type: 'pick', what: field === 'projects' ? 'folder' : 'file' });
    if (picked) choose(field, picked);
  }

  return (
    <Card title="Options for tonight">
      <form onSubmit={arm}>
        <div class="fields">
          <LabelledInput
            label="Name"
            value={form.name}
            maxLength={200}
            placeholder="Overnight mission"
            onValue={(name) => change({ name })}
          />
          <LabelledInput
            label="Hours"
            type="number"
            min="0.1"
            max="720"
            step="any"
            value={form.hours}
            placeholder={mission ? `${minutesText((hoursLeft() ?? 0) * 60)} left` : 'Through the night'}
            onValue={(hours) => change({ hours })}
          />
        </div>
        <Check
          label="Watch from now"
          hint="Wake me at any hour, not only when I sleep."
          checked={form.watchNow}
          onChange={(watchNow) => change({ watchNow })}
        />
        <Select
          label="When every run is at rest"
          value={form.whenIdle}
          options={view.whenIdleOptions}
          onChange={(whenIdle) => change({ whenIdle: whenIdle as WhenIdle })}
        />
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>More: budget, folders, plan and spec</summary>
          <Check label="Tell a stopped run to continue" checked={form.nudge} onChange={(nudge) => change({ nudge })} />
          <Check
            label="Restart an agent that was killed"
            checked={form.restart}
            onChange={(restart) => change({ restart })}
          />
          <Row id="mission-budget" label="Wake me once when it has spent">
            <input
              id="mission-budget"
              class="number"
              type="number"
              min="0.01"
              step="any"
              aria-describedby="mission-budget-unit"
              value={form.budget}
              placeholder={String(view.usual.budgetUsd ?? '')}
              onInput={(event) => change({ budget: event.currentTarget.value })}
              // Folded away, a mistake would keep Arm from working and not say why.
              onInvalid={(event) => event.currentTarget.closest('details')?.setAttribute('open', '')}
            />
            <span id="mission-budget-unit">US dollars</span>
          </Row>
          <div class="row">
            <button type="button" onClick={() => pick('projects')}>
              Add a folder
            </button>
            {form.projects.length === 0 && (
              <span class="quiet">
                {hasOnlySessions ? 'Only the chosen sessions are watched.' : 'Every folder is watched.'}
              </span>
            )}
            {form.projects.map((folder) => (
              <Chosen
                key={folder}
                path={folder}
                onRemove={() => change({ projects: form.projects.filter((kept) => kept !== folder) })}
              />
            ))}
          </div>
          {(['plan', 'spec'] as const).map((field) => (
            <div class="row" key={field}>
              <button type="button" onClick={() => pick(field)}>
                Choose a {field}
              </button>
              {form[field] ? (
                <Chosen path={form[field]} onRemove={() => change({ [field]: '' })} />
              ) : (
                <span class="quiet">{FILE_HINTS[field]}</span>
              )}
            </div>
          ))}
          {view.snapshot.hosts.length > 0 && <HostPath snapshot={view.snapshot} onChoose={choose} />}
        </details>
        <div class="row">
          <button type="submit" class="primary">
            {mission ? 'Save' : 'Arm'}
          </button>
        </div>
        <ErrorLine text={error} />
      </form>
    </Card>
  );
}

function Chosen({ path, onRemove }: { path: string; onRemove(): void }): JSX.Element {
  return (
    <button type="button" class="chip" aria-label={`Remove ${path}`} onClick={onRemove}>
      {path} ×
    </button>
  );
}
