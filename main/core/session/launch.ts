import * as z from 'zod';

const restartable = z.object({
  flags: z.array(z.string()),
  /** A fingerprint of each of its variables, by name. Without them there is no restart. */
  variables: z.record(z.string(), z.string()).optional(),
  /** What started it, if that may go on to start another: a person's shell, or what could be a script. */
  parent: z.object({ pid: z.number(), startToken: z.string(), kind: z.enum(['shell', 'script']) }).optional(),
});

/** What a restart of a client would carry, or why it must not be restarted. */
export const launchSchema = z.union([restartable, z.object({ obstacle: z.string() })]);

export type Launch = z.infer<typeof launchSchema>;
export type Restartable = z.infer<typeof restartable>;
