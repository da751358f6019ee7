import { type JSX, render } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { SettingsTab } from '../main/contract/settings.ts';
import { useView } from './bridge.ts';
import { loadDrafts } from './drafts.ts';
import { ignoreRepeats, keepFocus, leaveFieldOnClose, trackInactivity } from './focus-and-input.ts';
import { History } from './history/history.tsx';
import { Tabs } from './parts.tsx';
import { Settings } from './settings/settings.tsx';
import { Tonight } from './tonight/tonight.tsx';
import { Welcome } from './welcome/welcome.tsx';
import './styles/base.css';
import './styles/parts.css';
import './styles/tonight.css';
import './styles/run-card.css';
import './styles/readiness.css';
import './styles/welcome.css';
import './styles/history.css';
import './styles/settings.css';

const PAGES = ['Tonight', 'History', 'Settings'] as const;

const isInactive = trackInactivity();

function App(): JSX.Element | null {
  const view = useView();
  const [page, setPage] = useState<(typeof PAGES)[number]>('Tonight');
  const [tab, setTab] = useState<SettingsTab>('Waking me');
  useEffect(() => window.scrollTo(0, 0), [page]);
  // After a night the window shows what came of it, whether it opens then or was left open.
  useLayoutEffect(() => {
    if (view?.unseenNight) setPage('History');
  }, [view === null]);
  useEffect(() => {
    if (view?.unseenNight && isInactive()) setPage('History');
  }, [view?.unseenNight]);
  if (!view) return null;
  if (!view.preferences.welcomed && !view.snapshot.armed) return <Welcome view={view} />;

  function openSettings(wanted: SettingsTab): void {
    setTab(wanted);
    setPage('Settings');
  }
  return (
    <>
      <header class="top">
        <span class="brand">Session Watchdog</span>
        <Tabs label="Pages" names={PAGES} current={page} onChoose={setPage} />
      </header>
      <main>
        {view.demo && (
          <p class="demo" role="status">
            <strong>Demo</strong> {view.demo}
          </p>
        )}
        {page === 'Tonight' && <Tonight view={view} onSettings={openSettings} onHistory={() => setPage('History')} />}
        {page === 'History' && <History view={view} />}
        {page === 'Settings' && <Settings view={view} tab={tab} onTab={setTab} />}
      </main>
    </>
  );
}

keepFocus();
ignoreRepeats();
leaveFieldOnClose();
void loadDrafts().finally(() => render(<App />, document.body));
