import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { editConfig } from '../../main/config/editor.ts';
import { ConfigFile } from '../../main/config/loading.ts';
import { Home } from '../support/home.ts';
import { TOKEN } from '../support/services.ts';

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
    expect(() => edited('{}', ['nudge', 'maxPerIncident'], 999)).toThrow('nudge.maxPerIncident must be at most 200');
    expect(() => edited('{"a": ', ['graceMinutes'], 1)).toThrow('Mend it by hand first');
  });

  it.skipIf(process.platform === 'win32')('leaves the file readable by its owner only', () => {
    const home = new Home().configure();
    editConfig(home.places, [{ path: ['graceMinutes'], value: 1 }]);
    expect(fs.statSync(home.places.config).mode & 0o777).toBe(0o600);
  });
});
