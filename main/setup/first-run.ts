import { AGENTS, foundRoots } from '../agents/kinds.ts';
import { errorText } from '../base/text.ts';
import { readConfig } from '../config/loading.ts';
import type { Introduction, Safeguard, Switch } from '../contract/settings.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { isPrivateChat } from '../pagers/telegram.ts';
import type { Places } from '../storage/places.ts';
import type { Machine } from './machine.ts';
import { subscriptionOf } from './phones.ts';
import { readSwitches, setSwitch } from './switches.ts';
import { wristbandOf } from './wristband.ts';

// What the first run finds and sets, in the window and in the terminal alike.

/** The switches that the first run turns on without asking, in the order in which it lists them. */
const SAFEGUARDS: Safeguard[] = ['whenIdle', 'schedule', 'login', 'heartbeat', 'summaries'];

export function introduce(pass: PassResult, places: Places): Introduction {
  const { config, problems, pagers, sessions } = pass.observation;
  const { settings } = config;
  const roots = foundRoots(settings, places);
  const isNtfyUsable = pagers.some((pager) => pager.name === 'ntfy' && !pager.defect());
  const ntfy = isNtfyUsable && settings.pagers.find(({ type }) => type === 'ntfy');
  return {
    agents: AGENTS.map(({ id, name }) => ({
      id,
      name,
      isFound: [...roots, ...sessions].some(({ agent }) => agent.id === id),
    })),
    unreadable: (roots.length > 0 && problems.find(({ about }) => about === 'transcripts')?.text) || null,
    subscription: ntfy ? subscriptionOf(ntfy, places) : null,
    isTelegramPaired: settings.pagers.some((pager) => pager.type === 'telegram' && isPrivateChat(pager.chatId)),
    wristband: wristbandOf(pass, places),
  };
}

export async function readSafeguards(machine: Machine): Promise<Switch[]> {
  const switches = await readSwitches(machine);
  return SAFEGUARDS.flatMap((wanted) => switches.filter(({ name }) => name === wanted));
}

/** Switches on those that are off and can be on. One that fails does not stop the next. Returns what failed, and why. */
export async function setSafeguards(machine: Machine, except: Switch['name'][]): Promise<string[]> {
  // "Wake me" in the file is the owner's choice, and not the default.
  const isIdleRuleChosen = 'whenIdle' in readConfig(machine.places).written;
  const failures: string[] = [];
  for (const { name, title, on, isFixed } of await readSafeguards(machine)) {
    if (on || isFixed || except.includes(name) || (name === 'whenIdle' && isIdleRuleChosen)) continue;
    await setSwitch(machine, name, true).catch((error) => failures.push(`"${title}" is off: ${errorText(error)}`));
  }
  return failures;
}
