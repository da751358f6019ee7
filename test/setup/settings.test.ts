import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { setStartAtLogin, startsAtLogin } from '../../main/setup/login.ts';
import { settingsForm, settingsJsonSchema } from '../../main/setup/settings-form.ts';
import { ConfigFile } from '../../main/storage/config.ts';
import { editConfig } from '../../main/storage/config-editor.ts';
import { Home, until } from '../support/home.ts';
import { ntfyServer, TOKEN } from '../support/services.ts';

const config = (home) => home.read(home.places.config);

function edited(text, path, value) {
  const home = new Home();
  home.write(home.places.config, text);
  editConfig(home.places, [{ path, value }]);
  return config(home);
}

describe('editing the config', () => {
  const TEXT = '{\n  "mine": 1, // kept\n  "GraceMinutes": 4, // why\n  "stallMinutes": 9\n}\n';

  it.each([
    [['graceMinutes'], 7, TEXT.replace('4', '7')],
    [['graceMinutes'], undefined, TEXT.replace('"GraceMinutes": 4,', '')],
    [['stallMinutes'], undefined, TEXT.replace(', // why\n  "stallMinutes": 9', ' // why')],
    [['repageMinutes'], undefined, TEXT],
  ])('keeps comments, unknown keys and spelling: %j to %j', (path, value, expected) => {
    expect(edited(TEXT, path, value)).toBe(expected);
  });

  it('leaves a trailing comment beside its own setting', () => {
    expect(edited('{\n  "graceMinutes": 4 // why\n}', ['stallMinutes'], 9)).toBe(
      '{\n  "graceMinutes": 4, // why\n  "stallMinutes": 9\n}',
    );
  });

  it('changes the one of two equal keys that counts', () => {
    expect(edited('{"graceMinutes": 1, "graceMinutes": 2}', ['graceMinutes'], 3)).toBe(
      '{"graceMinutes": 1, "graceMinutes": 3}',
    );
  });

  it.each([[['pagers', 0]], [['pagers', 0, 'token']]])('does not bring back %j from the last good config', (path) => {
    const home = new Home().configure({ pagers: [{ type: 'pavlok-cloud', token: TOKEN }, { type: 'pavlok-cloud' }] });
    const file = new ConfigFile(home.places);
    file.keepAsLastGood(file.read());
    editConfig(home.places, [{ path, value: undefined }]);
    expect(file.read().settings.pagers).toEqual([]);
  });

  it('adds to a list that PowerShell wrote as its one item', () => {
    const text = edited('{"Pagers": {"type": "ntfy", "topic": "a"}}', ['pagers', -1], { type: 'telegram' });
    expect(JSON.parse(text)).toEqual({ Pagers: [{ type: 'ntfy', topic: 'a' }, { type: 'telegram' }] });
  });

  it('refuses a bad value, and a file that it cannot parse', () => {
    expect(() => edited('{}', ['nudge', 'maxPerIncident'], 99)).toThrow('nudge.maxPerIncident must be at most 8');
    expect(() => edited('{"a": ', ['graceMinutes'], 1)).toThrow('Mend it by hand first');
  });

  it.skipIf(process.platform === 'win32')('leaves the file readable by its owner only', () => {
    const home = new Home().configure();
    editConfig(home.places, [{ path: ['graceMinutes'], value: 1 }]);
    expect(fs.statSync(home.places.config).mode & 0o777).toBe(0o600);
  });
});

it('the form has every setting, and no secret', () => {
  const pagers = [
    { Type: 'Pushover', TOKEN, user: TOKEN },
    { type: 'webhook', url: `https://chat.example/${TOKEN}` },
    { type: 'alertmanager', url: `https://me:${TOKEN}@alerts.example` },
    { type: 'typo', token: TOKEN },
  ];
  const form = settingsForm(
    new Home().configure({ pagers, judge: { type: 'jev', token: TOKEN }, heartbeat: { type: 'ntfy', topic: TOKEN } })
      .places,
  );
  expect(form.fields.map(({ path }) => path[0])).toEqual(Object.keys(settingsJsonSchema().properties));
  expect(JSON.stringify(form)).not.toContain(TOKEN);
});

it.each(['linux', 'darwin', 'win32'])('start at login can be switched on and off on %s', async (platform) => {
  let isInRegistry = false;
  async function run([, verb]) {
    if (verb !== 'query') isInRegistry = verb === 'add';
    return { ended: 'exit', code: verb === 'query' && !isInRegistry ? 1 : 0, stdout: '', stderr: '' };
  }
  const machine = { platform, places: new Home().places, run };
  for (const on of [true, false]) {
    await setStartAtLogin(machine, on);
    expect(await startsAtLogin(machine)).toBe(on);
  }
});

describe('setup', () => {
  it('makes a topic with a QR code, a heartbeat, and a drill', async () => {
    const [home, phone] = [new Home(), await ntfyServer()];
    const run = home.start(['setup'], { input: `y\n${phone.url}\nn\nn\nn\n\n\n` });
    await until(() => phone.pages().length > 0);
    await phone.press();
    const { code, out } = await run.ended;
    const { pagers, heartbeat } = JSON.parse(config(home));
    expect([code, pagers[0].topic, heartbeat]).toEqual([0, expect.stringMatching(/^watchdog-[\da-f]{20}$/), pagers[0]]);
    expect(out).toMatch(/█.*muted phone.*Acknowledged from ntfy/s);
  });

  it('changes nothing without answers', async () => {
    const home = new Home();
    expect((await home.start(['setup'], { input: '' }).ended).code).toBe(0);
    expect(fs.readdirSync(home.root).sort()).toEqual(['.claude', 'bin', 'tmp']);
  });
});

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
