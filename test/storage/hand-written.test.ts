import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { ConfigFile } from '../../main/config/loading.ts';
import { MarkerFile } from '../../main/storage/marker.ts';
import { expandPath } from '../../main/storage/places.ts';
import { Home } from '../support/home.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');
const SAVED_AS = [
  ['a BOM', (text) => `\uFEFF${text}`],
  ['UTF-16', (text) => utf16(`\uFEFF${text}`)],
  ['UTF-16, big-endian', (text) => utf16(`\uFEFF${text}`).swap16()],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['capitals in its keys', (text) => text.replace(/"(\w)(?=\w*":)/g, (_, first) => `"${first.toUpperCase()}`)],
  ['numbers and switches in quotes', (text) => text.replace(/": (\d+|true)/g, '": "$1"')],
  ['comments and trailing commas', (text) => `// mine\n${text.replace(/\n}$/, ', /* end */\n}')}`],
  ['%USERPROFILE%', (text) => text.replace('~/café', '%USERPROFILE%\\\\café')],
  ['a list of one as its item', (text) => text.replace(/\[\s*("~[^"]*")\s*\]/, '$1')],
];

function readConfig(content, home = new Home()) {
  home.write(home.places.config, content);
  const file = new ConfigFile(home.places);
  const config = file.read();
  file.keepAsLastGood(config);
  return { ...config, problems: config.problems.map(({ text }) => text) };
}

function readMarker(content, home = new Home()) {
  const { marker, problems } = new MarkerFile(home.places).read(home.write(home.markerPath, content));
  return { ...marker, problems: problems.map(({ text }) => text) };
}

describe.each(SAVED_AS)('saved with %s', (_, save) => {
  it('a config reads the same', () => {
    const home = new Home();
    const clean = {
      projectsPath: ['~/café'],
      inactivityThresholdMinutes: 90,
      pagers: [{ type: 'ntfy', topic: 'night', notices: true }],
    };
    expect(readConfig(save(JSON.stringify(clean, null, 2)), home)).toMatchObject({
      roots: expect.arrayContaining([expect.objectContaining({ path: home.path('café') })]),
      settings: { inactivityThresholdMinutes: 90, pagers: clean.pagers },
      problems: [],
    });
  });

  it('a marker reads the same', () => {
    const home = new Home();
    const clean = {
      mission: 'Café',
      expiresUtc: '2026-06-11T08:00:00Z',
      watchNow: true,
      projects: ['~/café'],
      writtenBy: 'me',
    };
    expect(readMarker(save(JSON.stringify(clean, null, 2)), home)).toMatchObject({
      name: 'Café',
      expiresAt: Date.parse(clean.expiresUtc),
      watchNow: true,
      projects: [home.path('café')],
      problems: [],
    });
  });
});

describe.each([
  ['Windows-1252', (text) => Buffer.from(text, 'latin1')],
  ['UTF-16 without a BOM', utf16],
  ['UTF-16 without a BOM, big-endian', (text) => utf16(text).swap16()],
])('saved as %s', (_, save) => {
  it('a config gives its settings', () => {
    const written = '// für die Nacht\n{"graceMinutes": 2, "pagers": [{"type": "ntfy", "topic": "night"}]}';
    expect(readConfig(save(written))).toMatchObject({
      settings: { graceMinutes: 2, pagers: [{ topic: 'night' }] },
      problems: [],
    });
  });

  it('a marker gives its times, and names a path that has lost a letter', () => {
    const written = { mission: 'Café', expiresUtc: '2026-06-11T08:00:00Z', watchNow: true, projects: ['~/café'] };
    const marker = readMarker(save(JSON.stringify(written)));
    expect(marker).toMatchObject({
      expiresAt: Date.parse(written.expiresUtc),
      watchNow: true,
      problems: [expect.stringMatching(/projects.* has an unreadable letter: save the file as UTF-8/)],
    });
    expect(marker.projects ?? []).toEqual([]);
  });
});

describe('a marker', () => {
  const EIGHT = Date.parse('2026-06-11T08:00:00Z');
  it.each([
    '2026-06-11T08:00:00.0000000Z',
    '2026-06-11T10:00:00+02:00',
    '2026-06-11T08:00:00',
    '2026-06-11 08:00:00Z',
    `/Date(${EIGHT})/`,
    `/Date(${EIGHT}+0200)/`,
    { value: `/Date(${EIGHT})/`, DisplayHint: 2 },
    EIGHT / 1000,
  ])('may give a time as %j', (expiresUtc) => {
    expect(readMarker({ expiresUtc })).toMatchObject({ expiresAt: EIGHT, problems: [] });
  });

  it('keeps the rest when one value is bad, and names it', () => {
    expect(readMarker({ mission: 'Board', expiresUtc: '06/11/2026 08:00' })).toMatchObject({
      name: 'Board',
      expiresAt: undefined,
      problems: ['overnight-mission.marker.json: expiresUtc must be a time such as 2026-12-25T08:00:00Z'],
    });
  });

  it.each([
    ['', 'is empty'],
    ['{"mission": "half', 'line 1'],
    ['[]', 'one JSON object'],
    ['x'.repeat(70_000), 'limit of 64 KB'],
  ])('that cannot be read is still there (%#)', (content, cause) => {
    expect(readMarker(content)).toEqual({
      modifiedAt: expect.any(Number),
      isUnreadable: true,
      problems: [expect.stringContaining(cause)],
    });
  });
});

describe('a config', () => {
  const PHONE = { type: 'pushover', token: 'secret-token', user: 'u', afterMinutes: 2 };

  it('lets a bad value fall back alone, to its default', () => {
    const { settings, problems } = readConfig({
      graceMinutes: 'soon',
      stallMinutes: 9,
      windowEndHour: 25,
      whenIdle: 'NOTIFY',
      gracMinutes: 1,
    });
    expect(settings).toMatchObject({ graceMinutes: 5, stallMinutes: 9, windowEndHour: 8, whenIdle: 'notify' });
    expect(problems).toEqual([
      'config.json: graceMinutes must be a number',
      'config.json: windowEndHour must be at most 24',
      'config.json: gracMinutes is not a known setting',
    ]);
  });

  it('or to its last good value, also in another process', () => {
    const home = new Home();
    readConfig({ graceMinutes: 2, pagers: [PHONE] }, home);
    const { settings, problems } = readConfig(
      { graceMinutes: -1, pagers: [{ ...PHONE, user: 'new', afterMinutes: [] }] },
      home,
    );
    expect(settings).toMatchObject({ graceMinutes: 2, pagers: [{ ...PHONE, user: 'new' }] });
    expect(problems).toHaveLength(2);
  });

  it("never sends a private server's token to the public one", () => {
    const { settings, problems } = readConfig({
      pagers: [{ type: 'ntfy', url: 'ntfy.home.example', topic: 't', token: 'private' }],
    });
    expect([settings.pagers, problems]).toEqual([
      [],
      ['config.json: pagers[0].url must be an http:// or https:// address'],
    ]);
  });

  it('drops a pager that cannot work, and keeps the others', () => {
    const { settings, problems } = readConfig({
      pagers: [{ type: 'fax' }, { type: 'telegram', token: 'secret-token' }, PHONE],
    });
    expect(settings.pagers).toMatchObject([PHONE]);
    expect(problems).toEqual([
      expect.stringMatching(/pagers\[0\]\.type must be one of ntfy, /),
      'config.json: pagers[1].chatId is missing',
    ]);
  });

  it.each([
    ['{\n"graceMinutes": 1\n"stallMinutes": 2}', 'line 3: comma expected'],
    ['{\n"pavlokExe": "C:\\Users\\me"}', 'line 2: a backslash must be doubled'],
    ['{“graceMinutes”: 1}', 'line 1: text must stand in straight double quotes'],
    [`{"a":${'['.repeat(100_000)}`, 'is nested too deeply'],
    [' '.repeat(300_000), 'is larger than the limit of 256 KB'],
  ])('that cannot be parsed leaves the last good one in force (%#)', (content, cause) => {
    const home = new Home();
    readConfig({ pagers: [PHONE] }, home);
    expect(readConfig(content, home)).toMatchObject({
      settings: { pagers: [PHONE] },
      problems: [expect.stringContaining(`config.json ${cause}`)],
    });
  });

  it('that is deleted gives way to the defaults, unless its whole folder went', () => {
    const after = (removed) => {
      const home = new Home().configure({ pagers: [PHONE] });
      const file = new ConfigFile(home.places);
      file.keepAsLastGood(file.read());
      fs.rmSync(home.places[removed], { recursive: true });
      return file.read().settings.pagers.length;
    };
    expect([after('config'), after('home')]).toEqual([0, 1]);
  });

  it("keeps its pagers when it is read in the middle of its folder's removal, and when an agent's folder then appears", () => {
    const home = new Home().configure({ pagers: [PHONE] });
    const file = new ConfigFile(home.places);
    const pagersAfter = (change) => {
      change();
      file.keepAsLastGood(file.read());
      return file.read().settings.pagers.length;
    };
    expect([
      pagersAfter(() => {}),
      pagersAfter(() => fs.rmSync(home.places.config)),
      pagersAfter(() => fs.rmSync(home.places.home, { recursive: true })),
      pagersAfter(() => fs.mkdirSync(home.path('.codex/sessions'), { recursive: true })),
    ]).toEqual([1, 0, 1, 1]);
  });
});

it('paths are expanded for Windows', () => {
  const where = { userHome: 'C:\\Users\\me', env: { APPDATA: 'C:\\Data' } };
  const expanded = ['~/.claude/projects', '%USERPROFILE%\\x', '$env:APPDATA/y', 'D:\\100%'].map((text) =>
    expandPath(text, where, path.win32),
  );
  expect(expanded).toEqual(['C:\\Users\\me\\.claude\\projects', 'C:\\Users\\me\\x', 'C:\\Data\\y', 'D:\\100%']);
});
