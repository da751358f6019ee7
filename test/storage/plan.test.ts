import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { countBoxes } from '../../main/storage/plan.ts';
import { Home } from '../support/home.ts';

describe('the boxes of a plan', () => {
  it.each([
    ['any bullet or number', '- [x] a\n* [X] b\n+ [ ] c\n\n1. [ ] d\n2) [x] e', 3, 5],
    ['nested and quoted lists', '- [x] a\n  - [ ] b\n\t- [ ] c\n\n> - [x] d', 2, 4],
    ['a whole list that is indented', '# Plan\n\n    - [x] a\n    - [ ] b', 1, 2],
    ['missing and odd spaces', '-[x] a\n- [] b\n- [\u00a0] c\n- [ x ] d\n- [ ]e', 2, 5],
    ['no bullet, or a heading', '[x] a\n[ ] b\n\n## [ ] c', 1, 3],
    ['other ticks', '- [✓] a\n- [✔️] b\n- [✅] c', 3, 3],
    ['escaped brackets', '- \\[x\\] a\n- \\[ \\] b', 1, 2],
    ['items in progress and called off', '- [~] a\n- [/] b\n- [-] c\n- [x] d', 1, 3],
    ['a folded list', '<details>\n- [ ] a\n</details>\n\n- [x] b', 1, 2],
    ['old line ends', '- [x] a\r- [ ] b\r\n- [ ] c', 1, 3],
    ['code and comments', '```\n- [ ] a\n```\n<!--\n- [ ] b\n-->\n\n- [x] `[ ]` c', 1, 1],
    ['links and footnotes', '- [x](https://example.com)\n- [1] a\n- [a] b\n\n[x]: c\n\n- [ ] d', 0, 1],
  ])('are counted with %s', async (_, markdown, done, total) => {
    expect(await countBoxes(markdown)).toEqual({ done, total });
  });
});

describe('arm --plan', () => {
  async function armed(content) {
    const home = new Home().configure();
    const file = path.join(home.places.home, 'PLAN.md');
    fs.writeFileSync(file, content);
    return { home, file, ...(await home.cli('arm', '--plan', file)) };
  }

  it('says that the boxes must be ticked, and follows them in a file as Notepad saves it', async () => {
    const { home, file, out } = await armed('- [ ] a\n- [ ] b\n');
    expect(out).toContain('0 of 2. The agent must tick');
    fs.writeFileSync(file, Buffer.from('\uFEFF- [x] a\r\n- [ ] b\r\n', 'utf16le'));
    expect((await home.json('status')).plan).toEqual({ done: 1, total: 2 });
  });

  it.each([
    ['- [ ] a\n'.repeat(40_000), 'PLAN.md is larger than the limit of 256 KB'],
    ['First a, then b.', 'PLAN.md has no task boxes'],
  ])('names a plan that cannot be used, and stays armed (%#)', async (content, cause) => {
    const { home, out } = await armed(content);
    expect(out).toContain(cause);
    expect(await home.json('status')).toMatchObject({
      armed: true,
      plan: null,
      problems: [expect.stringContaining(cause)],
    });
  });
});
