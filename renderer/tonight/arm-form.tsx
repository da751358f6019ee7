import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { View } from '../../main/contract.ts';
import { ask, useAction } from '../bridge.ts';
import { Card, Check, ErrorLine } from '../parts.tsx';

export function ArmForm({ view, onArmed }: { view: View; onArmed(): void }): JSX.Element {
  const { mission } = view.snapshot;
  const { send, error } = useAction();
  const [form, setForm] = useState({
    name: mission?.name ?? '',
    hours: '',
    watchNow: mission?.watchNow ?? false,
    projects: mission?.projects ?? [],
    spec: mission?.spec ?? '',
    nudge: mission?.nudge ?? view.usual.nudge,
    whenIdle: mission?.whenIdle ?? view.usual.whenIdle,
  });
  const change = (changes: Partial<typeof form>): void => setForm((current) => ({ ...current, ...changes }));

  async function arm(event: Event): Promise<void> {
    event.preventDefault();
    const hoursLeft = mission ? (Date.parse(mission.expiresUtc) - Date.now()) / 3_600_000 : undefined;
    if (await send({ type: 'arm', ...form, hours: form.hours === '' ? hoursLeft : Number(form.hours) })) onArmed();
  }
  async function pick(what: 'folder' | 'file'): Promise<void> {
    const picked = await ask({ type: 'pick', what });
    if (picked) change(what === 'file' ? { spec: picked } : { projects: [...new Set([...form.projects, picked])] });
  }

  return (
    <Card title={mission ? 'Change the mission' : 'Arm a mission'}>
      <form onSubmit={arm}>
        <div class="fields">
          <label class="field">
            Name
            <input
              value={form.name}
              maxLength={200}
              placeholder="Overnight mission"
              onInput={(event) => change({ name: event.currentTarget.value })}
            />
          </label>
          <label class="field">
            Hours
            <input
              type="number"
              min="0.1"
              max="720"
              step="any"
              value={form.hours}
              placeholder={mission ? 'Unchanged' : 'Through the night'}
              onInput={(event) => change({ hours: event.currentTarget.value })}
            />
          </label>
        </div>
        <Check
          label="Watch from now"
          hint="Page at any hour, not only in the night's window."
          checked={form.watchNow}
          onChange={(watchNow) => change({ watchNow })}
        />
        <details>
          <summary>Folders, spec and nudging</summary>
          <Check
            label="Wake me if everything stops cleanly"
            checked={form.whenIdle === 'page'}
            onChange={(on) => change({ whenIdle: on ? 'page' : 'notify' })}
          />
          <Check
            label="Nudge a stopped session before waking me"
            hint="Needs the hooks, or Claude running in tmux."
            checked={form.nudge}
            onChange={(nudge) => change({ nudge })}
          />
          <div class="row">
            <button type="button" onClick={() => pick('folder')}>
              Add a folder
            </button>
            {form.projects.length === 0 && <span class="quiet">Every folder is watched.</span>}
            {form.projects.map((folder) => (
              <Chosen
                key={folder}
                path={folder}
                onRemove={() => change({ projects: form.projects.filter((kept) => kept !== folder) })}
              />
            ))}
          </div>
          <div class="row">
            <button type="button" onClick={() => pick('file')}>
              Choose a spec
            </button>
            {form.spec ? (
              <Chosen path={form.spec} onRemove={() => change({ spec: '' })} />
            ) : (
              <span class="quiet">With a spec, the work is checked for drift.</span>
            )}
          </div>
          <DoneLine command={view.doneCommand} />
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

function DoneLine({ command }: { command: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const text = `When all the work is finished, and only then, run: ${command}`;
  return (
    <>
      <p class="quiet">Paste this into the agent's prompt, so that finishing wakes nobody:</p>
      <div class="paste">
        <code>{text}</code>
        <button type="button" onClick={() => ask({ type: 'copy', text }).then(() => setCopied(true))}>
          {isCopied ? 'Copied' : 'Copy'}
        </button>
      </div>
    </>
  );
}
