import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { readJsonOrNull } from '../system/files.ts';
import { tryWriteJson } from './text-file.ts';

const engineEnvironmentSchema = z.object({ roots: z.array(z.string()), pagers: z.array(z.string()) });

/** The folders that a process reads, and the pagers that work for it. Both depend on its environment. */
export type EngineEnvironment = z.infer<typeof engineEnvironmentSchema>;

const fileIn = (home: string): string => path.join(home, 'outlook.json');

/** Writes down what a running engine sees, so that `doctor` can tell when that is less than the user's shell does. */
export function publishEngineEnvironment(home: string, environment: EngineEnvironment): void {
  if (!isDeepStrictEqual(readEngineEnvironment(home), environment)) tryWriteJson(fileIn(home), environment);
}

export function readEngineEnvironment(home: string): EngineEnvironment | undefined {
  return engineEnvironmentSchema.safeParse(readJsonOrNull(fileIn(home))).data;
}
