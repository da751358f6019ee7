import * as z from 'zod';

/** The flags that a restart of a client would carry, or why it must not be restarted. */
export const launchSchema = z.union([z.object({ flags: z.array(z.string()) }), z.object({ obstacle: z.string() })]);

export type Launch = z.infer<typeof launchSchema>;
