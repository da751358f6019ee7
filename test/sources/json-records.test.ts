import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { recordsOn } from '../../main/sources/files/json-records.ts';

const many = (text, times = 200_000) => Array(times).fill(text).join(',');
const depthOf = (value) => (Array.isArray(value) ? 1 + depthOf(value[0]) : 0);

describe('a large record', () => {
  it('is read whole when its size is text, whatever that holds', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const line = JSON.stringify({ text: '{"a":[1,\\"]},'.repeat(60_000), value });
        expect(recordsOn(line)).toEqual([JSON.parse(line)]);
      }),
      { seed: 20_261_225, numRuns: 20 },
    );
  });

  it.each([
    ['objects', `[${many('{}')}]`, []],
    ['numbers', `[${many('1')}]`, []],
    ['keys', `{${many('"a":1')}}`, {}],
    ['short lists', `[${many(`[${many('0', 1000)}]`, 1000)}]`, []],
    ['long lists', `[${many(`[${many('0')}]`, 2)}]`, [[], []]],
  ])('loses only the part that holds too many %s', (_, part, left) => {
    expect(recordsOn(`{"type":"user","result":{"patch":${part},"id":7},"at":1}`)).toEqual([
      { type: 'user', result: { patch: left, id: 7 }, at: 1 },
    ]);
  });

  it('loses what is nested without end', () => {
    const [{ deep, at }] = recordsOn(`{"deep":${'['.repeat(1e6)}${']'.repeat(1e6)},"at":1}`);
    expect([depthOf(deep), at]).toEqual([63, 1]);
  });

  it.each([
    ['a record that broke off', `{"data":[${many('{}')}`],
    ['a million others', '{}'.repeat(1e6)],
    ['a million NULs with text between', 'a\0'.repeat(1e6)],
  ])('does not hide the last on a line, after %s', (_, before) => {
    const records = recordsOn(`${before}{"at":1}`);
    expect([records.at(-1), records.length <= 32]).toEqual([{ at: 1 }, true]);
  });
});
