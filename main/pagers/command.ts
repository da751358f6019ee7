import * as z from 'zod';
import { MINUTE } from '../base/time.ts';
import { commandLine, toggle } from '../storage/fields.ts';
import { resolveCommand } from '../storage/programs.ts';
import { run, succeeded } from '../system/run.ts';
import { DELIVERED, eventOf, failureOfRun, ladder, pagerKind, waitBeforeShock } from './pager.ts';

const settings = z.object({
  type: z.literal('command').meta({ title: 'A command of mine' }),
  command: commandLine,
  shocks: toggle('It shocks, so count it against the shock budget', false),
  ...ladder,
  afterMinutes: waitBeforeShock,
});

export const command = pagerKind(settings, (pager, { places }) => ({
  shocks: pager.shocks,
  takesTime: true,
  hears: pager.shocks ? null : ['recovered', 'verdict'],
  verify: () => void resolveCommand(pager.command, places),

  async send(message, { signal }) {
    const argv = [...resolveCommand(pager.command, places), JSON.stringify(eventOf(message))];
    const began = performance.now();
    const result = await run(argv, { timeoutMs: MINUTE, env: { WATCHDOG_REASON: message.reason }, signal });
    if (succeeded(result)) return DELIVERED;
    return failureOfRun(result, performance.now() - began);
  },
}));
