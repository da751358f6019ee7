import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Home, until } from '../support/home.ts';
import { ntfyServer } from '../support/services.ts';

const config = (home) => home.read(home.places.config);

describe('setup', () => {
  it('makes a topic with a QR code, a heartbeat, and a drill', async () => {
    const [home, phone] = [new Home(), await ntfyServer()];
    const run = home.start(['setup'], { input: `y\n${phone.url}\nn\nn\nn\n\n\n\n` });
    await until(() => phone.pages().length > 0);
    await phone.press();
    const { code, out } = await run.ended;
    const { pagers, heartbeat, whenIdle } = JSON.parse(config(home));
    expect([code, pagers[0].topic, heartbeat]).toEqual([0, expect.stringMatching(/^watchdog-[\da-f]{20}$/), pagers[0]]);
    expect(whenIdle).toBe('page-unless-finished');
    expect(out).toMatch(/█.*muted phone.*Acknowledged from ntfy/s);
  });

  it('shows the same topic when it is run again', async () => {
    const home = new Home().configure({ pagers: [{ type: 'ntfy', url: 'http://127.0.0.1:9/', topic: 'mine' }] });
    const before = config(home);
    const { out } = await home.start(['setup'], { input: 'y\nhttp://127.0.0.1:9\n' }).ended;
    expect([out, config(home)]).toEqual([expect.stringContaining('Your topic is mine.'), before]);
  });

  it('changes nothing without answers', async () => {
    const home = new Home();
    expect((await home.start(['setup'], { input: '' }).ended).code).toBe(0);
    expect(fs.readdirSync(home.root).sort()).toEqual(['.claude', '.claude-watchdog', 'bin', 'tmp']);
    expect(fs.readdirSync(home.places.home)).toEqual([]);
  });
});
