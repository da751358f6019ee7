import { it } from 'vitest';
import { expectCasesToHold } from '../support/cases.ts';

it.each([
  ['runs', ''],
  ['paging', ''],
  ['nudging', ''],
  ['guards', '^(?!real)'],
  ['loops', 'warm-up|last question|automatic arming|armed the mission|after disarm'],
])('the cases of %s hold', { timeout: 600_000 }, (name, only) => expectCasesToHold(name, only));
