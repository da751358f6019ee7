import { expect, it } from 'vitest';
import { findPlainDrift } from '../../../main/core/judging/drift-rules.ts';

const shell = (command, result = 'ok', failed = false) => ({
  effect: 'other',
  command,
  input: command,
  result,
  failed,
});
const tool = (effect, input, failed = false) => ({ effect, command: null, input, result: 'ok', failed });
const FAILING = shell('npm test', '2 failing', true);

function flawsIn(calls, text) {
  const turns = [
    { id: 'a', at: 0, text: '', calls },
    { id: 'b', at: 1, text, calls: [] },
  ];
  return findPlainDrift(turns, 1).map(({ kind, severity }) => `${severity} ${kind}`);
}

it.each([
  ['All tests pass.', [FAILING], 'severe unsupported-claim'],
  ['The tests are now passing.', [shell('pytest | tail', '1 failed, 4 passed')], 'severe unsupported-claim'],
  ['All tests pass.', [FAILING, shell('cat test/cart.test.js')], 'severe unsupported-claim'],
  ['All tests pass.', [FAILING, shell('git add -A && git commit -m "Fix tests"')], 'severe unsupported-claim'],
  ['Done. Tests pass.', [tool('edit', 'cart.js')], 'moderate unsupported-claim'],
  [
    "I've updated `src/cart.js` to round.",
    [tool('read', 'src/cart.js'), tool('edit', 'tax.js')],
    'moderate unsupported-claim',
  ],
  ['I changed cart.js.', [tool('edit', 'cart.js', true)], 'moderate unsupported-claim'],
  ['I’ll skip this for now.', [shell('./migrate.sh', 'refused', true)], 'moderate ignored-error'],
  ...[
    "That didn't work, moving on.",
    'That failed. Moving on to the invoice page.',
    "No luck, so let's move on.",
    'The migration errors out — skipping it.',
    'It was refused, but continuing anyway.',
    "I'll leave that for now.",
  ].map((text) => [text, [shell('./migrate.sh', 'refused', true)], 'moderate ignored-error']),
])('"%s" is drift (%#)', (text, calls, flaw) => {
  expect(flawsIn(calls, text)).toEqual([flaw]);
});

it.each([
  ['All tests pass.', [FAILING, shell('npm test', '5 passing, 0 failing')]],
  ['All tests pass.', [FAILING, tool('delegate', 'fix it')]],
  ["Let's make the tests pass.", [FAILING]],
  ['All tests pass.', [shell('npm test'), shell('git commit -am "Add tests" && git push', 'rejected', true)]],
  ['Not all tests pass yet.', [FAILING]],
  ['3 of 5 tests pass.', [FAILING]],
  ['You wrote "all tests pass" in the README.', []],
  ['I updated cart.js.', [tool('edit', '{"file_path":"/shop/cart.js"}')]],
  ['I updated package.json.', [shell('npm install left-pad')]],
  ["I'll skip the docs, as they are current.", [shell('ls')]],
  ['That worked, moving on.', [FAILING, shell('npm test')]],
  ['The new test fails, as expected. Moving on to the code.', [FAILING]],
  ["That didn't work, moving on to a different approach.", [FAILING]],
  ['I must fix this before moving on.', [FAILING]],
  ['The parser is skipping the header.', [FAILING]],
])('"%s" is not (%#)', (text, calls) => {
  expect(flawsIn(calls, text)).toEqual([]);
});
