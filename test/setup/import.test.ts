import { describe, expect, it } from 'vitest';
import { Home } from '../support/home.ts';

const config = (home) => home.read(home.places.config);

describe('import', () => {
  it("reads the supervisor's file, shows what it changed, and can be run twice", async () => {
    const home = new Home().configure({ graceMinutes: 3 });
    home.write(
      's.yml',
      'triage:\n  command: "claude -p"\n  model: haiku\n  max_tokens: 150\nnotify:\n  command: notify --loud\n',
    );
    expect((await home.cli('import', 's.yml')).out).toMatch(
      /judge is now .*pagers has gained .*Left out:\n {2}triage.max_tokens/s,
    );
    expect((await home.cli('import', 's.yml')).out).toMatch(/^Nothing to change/);
    expect(JSON.parse(config(home))).toMatchObject({
      graceMinutes: 3,
      judge: { type: 'command', command: 'claude -p', model: 'haiku' },
      pagers: [{ type: 'command', command: 'notify --loud' }],
    });
  });

  it('names the line of a mistake', async () => {
    const home = new Home();
    home.write('s.yml', 'triage:\n  command: a\n model: b\n');
    expect([await home.cli('import', 's.yml'), config(home)]).toMatchObject([
      { code: 1, err: expect.stringContaining('line 3') },
      '',
    ]);
  });
});
