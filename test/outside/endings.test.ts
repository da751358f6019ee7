import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { readWording } from '../../main/core/session/wording.ts';
import { SHARED } from '../support/shared.ts';

function readRows(file) {
  return fs
    .readFileSync(path.join(SHARED, 'endings', file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map((row) => ({ ...row, read: readWording(row.text).ending }));
}

const kindOf = (ending) => (ending === 'finished' || ending === 'unclear' ? ending : 'short');

function tally(some, label, read) {
  const labelled = some.filter((row) => kindOf(row.label) === label);
  const count = labelled.filter((row) => kindOf(row.read) === read).length;
  const share = count / labelled.length;
  return { share, text: labelled.length > 0 ? `${count} of ${labelled.length} (${(100 * share).toFixed(1)}%)` : '' };
}

function printTallies(groups) {
  const cells = (some) =>
    ['short', 'finished'].flatMap((label) =>
      ['short', 'finished'].map((read) => [`${label}, read as ${read}`, tally(some, label, read).text]),
    );
  console.table(
    Object.fromEntries(Object.entries(groups).map(([name, some]) => [name, Object.fromEntries(cells(some))])),
  );
}

it('reads real endings well enough', () => {
  const rows = readRows('endings.jsonl');
  const groups = {
    all: rows,
    random: rows.filter(({ sampled }) => sampled === 'random'),
  };
  for (const row of rows) groups[row.source] = [...(groups[row.source] ?? []), row];
  printTallies(groups);

  expect(tally(rows, 'short', 'finished').share).toBeLessThanOrEqual(0.03);
  expect(tally(rows, 'finished', 'short').share).toBeLessThanOrEqual(0.04);
  expect(tally(rows, 'short', 'short').share).toBeGreaterThanOrEqual(0.7);
  expect(tally(rows, 'finished', 'finished').share).toBeGreaterThanOrEqual(0.6);
});

// These are for measuring. A rule that is changed to suit one of them spoils the figures.
it('reads endings that it was not fitted to no worse than is documented', () => {
  const rows = readRows('unseen.jsonl');
  printTallies({ all: rows, random: rows.filter(({ sampled }) => sampled === 'random') });

  expect(tally(rows, 'short', 'finished').share).toBeLessThanOrEqual(0.1);
  expect(tally(rows, 'finished', 'short').share).toBeLessThanOrEqual(0.1);
  expect(tally(rows, 'short', 'short').share).toBeGreaterThanOrEqual(0.45);
});
