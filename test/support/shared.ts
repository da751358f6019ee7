import path from 'node:path';
import { ROOT } from './home.ts';

/** Real recordings are kept beside the project, not in it. Only `.ci/run` runs the tests that need them. */
export const SHARED = path.resolve(ROOT, '../shared');
