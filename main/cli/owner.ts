import { findCaller, isUnderAgent } from '../engine/caller.ts';
import type { Places } from '../storage/places.ts';

/** Refuses an agent what only the owner may do: to give it rights, or to take away its watch. */
export async function requireOwner(places: Places, what: string): Promise<void> {
  if (isUnderAgent(await findCaller(places)))
    throw new Error(`${what} is for the owner. Run it in a terminal of your own.`);
}
