import path from 'node:path';
import * as z from 'zod';
import { readJsonOrNull } from '../system/files.ts';
import { jsonText, replaceFile } from './text-file.ts';

const engineEnvironmentSchema = z.object({ roots: z.array(z.string()), pagers: z.array(z.string()) });

/** The folders that a process reads, and the pagers that work for it. Both depend on its environment. */
export type EngineEnvironment = z.infer<typeof engineEnvironmentSchema>;

const fileIn = (home: string): string => path.join(home, 'outlook.json');

/** Writes down what a running engine sees, so that `doctor` can tell when that is less than the user's shell does. */
export function publishEngineEnvironment(home: string, environment: EngineEnvironment): void {
  try {
    if (JSON.stringify(readEngineEnvironment(home)) !== JSON.stringify(environment))
      replaceFile(fileIn(home), jsonText(environment));
  } catch {
    // The state's own save reports a disk that cannot be written.
  }
}

export function readEngineEnvironment(home: string): EngineEnvironment | undefined {
  return engineEnvironmentSchema.safeParse(readJsonOrNull(fileIn(home))).data;
}
