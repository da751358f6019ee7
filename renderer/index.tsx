import { type JSX, render } from 'preact';
import { useState } from 'preact/hooks';
import { useView } from './bridge.ts';
import { History } from './history/history.tsx';
import { Settings } from './settings/settings.tsx';
import { Tonight } from './tonight/tonight.tsx';
import { Welcome } from './welcome.tsx';
import './styles/base.css';
import './styles/pages.css';

const PAGES = { Tonight, History, Settings };

function App(): JSX.Element | null {
  const view = useView();
  const [name, setName] = useState<keyof typeof PAGES>('Tonight');
  if (!view) return null;
  if (!view.preferences.welcomed && !view.snapshot.armed) return <Welcome view={view} />;

  const Page = PAGES[name];
  return (
    <>
      <header class="top">
        <span class="brand">Session Watchdog</span>
        <nav aria-label="Pages">
          {(Object.keys(PAGES) as (keyof typeof PAGES)[]).map((page) => (
            <button
              key={page}
              type="button"
              aria-current={page === name ? 'page' : undefined}
              onClick={() => setName(page)}
            >
              {page}
            </button>
          ))}
        </nav>
      </header>
      <main>
        {view.demo && (
          <p class="demo" role="status">
            <strong>Demo</strong> {view.demo}
          </p>
        )}
        <Page view={view} />
      </main>
    </>
  );
}

render(<App />, document.body);
