import { expect, it } from 'vitest';
import { titleOf } from '../../main/pagers/pager.ts';
import { armedAt0100, wait } from '../support/short-night.ts';

it.each([
  [['Codex', 'Codex'], /^Codex has stopped on /],
  [['Claude', 'pi'], /^Work has stopped on /],
  [[], /^Work has stopped on /],
])('a page for runs of %j names the agent if there is one', (names, title) => {
  expect(titleOf({ kind: 'page', sessions: names.map((agentName) => ({ agentName })) })).toMatch(title);
});

it("a page carries each session's agent", async () => {
  const night = armedAt0100();
  night.fail('shop');
  await wait(night, '01:05');
  expect(night.sent[0].sessions).toMatchObject([{ id: 'shop', agent: 'claude', agentName: 'Claude' }]);
});
