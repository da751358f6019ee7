import * as z from 'zod';
import { DIALOG_KINDS } from '../../core/session/requests.ts';

// The extensions import only the type, so that their bundles hold no zod.

export const registrationSchema = z.object({
  pid: z.number(),
  pidDomain: z.string().nullable(),
  startToken: z.string().nullable(),
  processStartedAt: z.number(),
  sessionId: z.string(),
  transcriptPath: z.string(),
  cwd: z.string(),
  /** When this process took the session up. */
  startedAt: z.number(),
  isHeadless: z.boolean(),
  /** Why it must not be restarted, now that it has ended. */
  launch: z.object({ obstacle: z.string() }).optional().catch(undefined),
  status: z.enum(['busy', 'idle', 'waiting']),
  statusAt: z.number(),
  waitingFor: z.enum(DIALOG_KINDS).optional(),
  /** The usage limit that it last met in this turn, and when it will try again. */
  limit: z.object({ at: z.number(), resetAt: z.number() }).optional(),
  /** When a tool last printed something. */
  outputAt: z.number().optional(),
  /** It was started with a flag that may choose its provider or account, which nothing outside it can see. */
  hasProviderFlag: z.boolean().optional(),
  /** A person ended it, and no signal. */
  wasQuit: z.boolean().optional(),
});

/** What a client says of itself. It outlasts the client, so nothing here is transcript text or a flag's value. */
export type Registration = z.infer<typeof registrationSchema>;
