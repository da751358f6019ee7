import { expect, it } from 'vitest';
import { stopQuestion } from '../../main/judges/questions/stop.ts';

const TURNS = [{ id: 'm1', at: 0, prompts: [], text: 'Closed ticket 7.', calls: [] }];

it.each([
  [{ looseEnd: 'most of its subagents dead' }, /loose end/],
  [{ isLastRound: true }, /no work at all is left/],
])('tells a judge that writes, and one that chooses, of %j', (circumstances, words) => {
  const [plain, told] = [{}, circumstances].map((known) => stopQuestion('Fix it', TURNS, known));
  for (const asked of [told.instructions, JSON.stringify(told.choices)]) expect(asked).toMatch(words);
  expect(JSON.stringify([plain.instructions, plain.choices, plain.material])).not.toMatch(words);
  expect(told.material).toContain(circumstances.looseEnd ?? 'ticket 7');
});
