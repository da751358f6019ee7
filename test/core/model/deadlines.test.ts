import { expect, it } from 'vitest';
import * as z from 'zod';
import { deadline, maybeDeadline, shiftDeadlines, stamp } from '../../../main/core/model/deadlines.ts';
import { stateSchema } from '../../../main/core/model/state.ts';

it('deadlines move, at any depth, and nothing else does', () => {
  const entry = z.object({ dueAt: maybeDeadline, writtenAt: stamp, count: z.number() });
  const schema = z.object({ list: z.array(deadline), byName: z.record(z.string(), entry.nullable()).prefault({}) });
  const value = { list: [10], byName: { a: { dueAt: 10, writtenAt: 10, count: 10 }, b: null } };
  expect(shiftDeadlines(schema, value, -4)).toEqual({
    list: [6],
    byName: { a: { ...value.byName.a, dueAt: 6 }, b: null },
  });
});

it('every time in the state is marked as a deadline or a stamp', () => {
  function unmarked(schema, name) {
    const { innerType, element, valueType, options, shape = {} } = schema.def;
    if (schema instanceof z.ZodNumber)
      return /(At|Until|^since|^at)$/.test(name) && schema !== deadline && schema !== stamp ? [name] : [];
    const inner = [innerType, element, valueType, ...(options ?? [])].filter(Boolean).map((part) => [name, part]);
    return [...inner, ...Object.entries(shape)].flatMap(([key, part]) => unmarked(part, key));
  }
  expect(unmarked(stateSchema.extend({ planted: z.array(z.object({ seenAt: z.number() })) }), '')).toEqual(['seenAt']);
});
