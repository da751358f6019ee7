import { it } from 'vitest';
import { expectCasesToHold } from '../support/cases.ts';

it('the guards hold with the real clients', { timeout: 900_000 }, () => expectCasesToHold('guards', '^real'));
