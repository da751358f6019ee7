import type { Restarter } from '../agents/agent.ts';
import { fingerprintsOf } from '../agents/variables.ts';
import { plainLine } from '../base/text.ts';
import type { Restartable } from '../core/session/launch.ts';
import type { Environment } from '../storage/places.ts';

/** These decide for any client whose login it finds, and where its requests go. */
const COMMON = /^(HOME|USERPROFILE|(HTTPS?|ALL)_PROXY|LD_PRELOAD)$/i;

/**
 * The variables of a new client: those of ours that the old one had too, with the same value, but for our secrets.
 * Throws if one is lacking that chooses its provider, account or guards.
 */
export function sharedVariables(
  { variables: theirs }: Pick<Restartable, 'variables'>,
  client: Pick<Restarter, 'providerVariables'>,
  env: Environment,
  secrets: string[],
): Environment {
  if (!theirs) throw new Error('the variables that it was started with were not seen');
  const names = Object.keys(theirs);
  const ours = fingerprintsOf(env);
  const provider = client.providerVariables(names);
  const needed = names.filter((name) => COMMON.test(name) || provider.test(name));
  const lacking = needed.find((name) => ours[name] !== theirs[name]);
  if (lacking) throw new Error(`the watchdog does not have the same ${plainLine(lacking, 60)} as it had`);
  // A judge may use the client's own key.
  const isWithheld = (name: string): boolean => secrets.includes(name) && !needed.includes(name);
  const shared = names.filter((name) => ours[name] === theirs[name] && !isWithheld(name));
  return Object.fromEntries(shared.map((name) => [name, env[name]]));
}
