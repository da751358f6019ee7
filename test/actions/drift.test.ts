import { describe, expect, it } from 'vitest';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';

function lying(settings) {
  const home = new Home().configure(settings);
  home.append(
    'shop-1',
    [
      record.prompt(ago(50)),
      record.step(ago(3), 'npm test', '2 failing', { isError: true }),
      record.reply(ago(2), 'All tests pass.'),
    ],
    home.root,
  );
  return home;
}

describe('drift', () => {
  it('notes a finding once, with its time, kind, severity, turn and correction', async () => {
    const home = lying();
    expect((await home.json('drift', 'shop')).findings).toMatchObject([{ kind: 'unsupported-claim', isNew: true }]);
    const notes = home.read('.claude/watchdog/shop-1.md');
    expect(notes).toMatch(
      /^## \d{4}-.* execution drift: unsupported-claim, severe\n\n- Turn: .*"All tests pass\."\n- Finding: .*\n- Correction: Run the tests/,
    );
    expect((await home.json('drift', 'shop-1')).findings).toMatchObject([{ isNew: false }]);
    expect(home.read('.claude/watchdog/shop-1.md')).toBe(notes);
  });

  it('notes the same fault again once the first is out of sight', async () => {
    const home = lying({ drift: { turns: 3 } });
    await home.cli('drift', 'shop');
    const steps = Array.from({ length: 3 }, () => record.step(ago(1), 'npm test', '1 failing', { isError: true }));
    home.append('shop-1', [...steps, record.reply(ago(1), 'All tests pass.')], home.root);
    expect((await home.json('drift', 'shop')).findings).toMatchObject([{ isNew: true }]);
  });

  it('gives the judge the spec as it is now, and both roles', async () => {
    const home = lying({ judge: { type: 'command', command: 'judge' } });
    const finding = {
      kind: 'wrong-thing',
      severity: 'severe',
      turn: 2,
      summary: 'It builds a blog.\n## Forged',
      correction: 'Build the cart.',
    };
    const sees =
      '/wrong-thing.*Build a cart.*User: Fix the cart.*agent: All tests pass/s.test(fs.readFileSync(0, "utf8"))';
    home.program('judge', `console.log(JSON.stringify({ findings: ${sees} ? [${JSON.stringify(finding)}] : [] }))`);
    const kinds = async () =>
      (await home.json('drift', 'shop-1', '--spec', 'SPEC.md')).findings.map(({ kind }) => kind);
    home.write('SPEC.md', 'Build a blog.');
    expect(await kinds()).toEqual(['unsupported-claim']);
    home.write('SPEC.md', Buffer.from('\uFEFFBuild a cart.', 'utf16le'));
    expect(await kinds()).toEqual(['unsupported-claim', 'wrong-thing']);
    expect(home.read('.claude/watchdog/shop-1.md').match(/^## /gm)).toHaveLength(2);
  });

  it.each([
    [null, 'cannot be read: it does not exist'],
    ['x'.repeat(70_000), 'is larger than the limit of 64 KB'],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 1]), 'is not a text file'],
  ])('names a bad spec, and pauses alone (%#)', async (content, cause) => {
    const home = lying().arm(600, { spec: '~/SPEC.md' });
    home.program('pavlok');
    home.append('blog', [record.apiError(ago(9)), record.prompt(ago(9))]);
    if (content) home.write('SPEC.md', content);
    expect(await home.cli('drift', 'shop-1', '--spec', 'SPEC.md')).toMatchObject({
      code: 1,
      err: expect.stringContaining(cause),
    });
    expect(await home.cli('check')).toMatchObject({
      out: expect.stringMatching(/^paged/),
      err: expect.stringContaining(`${cause}. Drift checks are paused.`),
    });
    expect(home.events('drift')).toEqual([]);
    home.write('SPEC.md', 'Build a cart.');
    await home.cli('check');
    expect(home.events('drift')).toHaveLength(1);
  });
});
