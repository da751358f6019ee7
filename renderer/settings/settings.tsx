import type { JSX } from 'preact';
import type { Field, Preferences, View } from '../../main/contract.ts';
import { ask, useAnswer } from '../bridge.ts';
import { Drill } from '../drill.tsx';
import { Card, ErrorLine, Select } from '../parts.tsx';
import { Fields } from './fields.tsx';
import { Switches } from './switches.tsx';

/** A setting goes in the first section that matches, so a new one shows up without a change here. */
const SECTIONS: [title: string, keys: RegExp][] = [
  ['Pagers', /^pagers$/],
  ['When to page', /^(window|timeZone|when)|^(inactivityThreshold|grace|stall|repage)Minutes$|^maxPages/],
  ['Pavlok program', /^pavlok/],
  ['Heartbeat', /^heartbeat$/],
  ['Before waking you', /^(nudge|judge)$/],
  ['Work that goes wrong', /^(drift|stuckTools)$/],
  ['Files', /./],
];

export function Settings({ view }: { view: View }): JSX.Element {
  const form = useAnswer({ type: 'settings' }, view.settingsStamp);
  const sectionOf = ({ path }: Field): string | undefined =>
    SECTIONS.find(([, keys]) => keys.test(String(path[0])))?.[0];
  const prefer = (key: keyof Preferences) => (value: string) => ask({ type: 'prefer', preferences: { [key]: value } });
  return (
    <>
      <div class="hero">
        <div>
          <h1>Settings</h1>
          <p class="quiet">Each change is saved at once to {form?.file}</p>
        </div>
      </div>
      {form?.notes.map((note) => (
        <ErrorLine key={note} text={note} />
      ))}
      {SECTIONS.map(([title]) => {
        const fields = form?.fields.filter((field) => sectionOf(field) === title) ?? [];
        return (
          fields.length > 0 && (
            <Card key={title} title={title}>
              <Fields fields={fields} view={view} />
              {title === 'Pavlok program' && <Drill view={view} target="pavlok" label="Test with a real shock…" />}
            </Card>
          )
        );
      })}
      <Card title="This computer">
        <Switches />
        <div class="fields">
          <Select
            label="Theme"
            value={view.preferences.theme}
            options={['system', 'light', 'dark']}
            onChange={prefer('theme')}
          />
          <Select
            label="Clock"
            value={view.preferences.clock}
            options={['system', '12-hour', '24-hour']}
            onChange={prefer('clock')}
          />
        </div>
        <div class="row">
          <button
            type="button"
            disabled={view.snapshot.armed}
            onClick={() => ask({ type: 'prefer', preferences: { welcomed: false } })}
          >
            Run the set-up again
          </button>
        </div>
      </Card>
    </>
  );
}
