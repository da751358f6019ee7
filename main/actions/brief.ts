import type { Effect } from '../core/model/effects.ts';
import { leaveBriefing } from '../storage/control-files.ts';
import { daemonOf, hasHooks, type Target, whyNoHooks } from './target.ts';

/** Starts no turn. Throws, saying why, if nothing would pass it on. */
export async function briefSession(
  home: string,
  target: Target,
  { text, until }: Extract<Effect, { type: 'brief' }>,
): Promise<void> {
  const daemon = daemonOf(target);
  if (daemon) return daemon.brief(text);
  if (!hasHooks(target)) throw new Error(whyNoHooks(target));
  leaveBriefing(home, target.session.id, { text, until });
}
