import { type Edit, editConfig, readWritten } from '../config/editor.ts';
import { readConfig } from '../config/loading.ts';
import type { Settings } from '../config/settings.ts';
import type { RemedyPreset } from '../contract/requests.ts';
import type { View } from '../contract/view.ts';
import type { PagerSettings } from '../pagers/kinds.ts';
import { isPrivateChat } from '../pagers/telegram.ts';
import type { Places } from '../storage/places.ts';
import { entryOf } from '../storage/written-json.ts';
import type { Machine } from './machine.ts';
import { writtenPhones } from './phones.ts';
import { setSwitch } from './switches.ts';

const RETRY_EVERY_MINUTES = 10;
const OWN_JUDGE =
  "To learn whether a run has finished, it sends the last turns to that run's own provider, for a few thousand tokens each time.";

/** The one choice that stands for the settings of judging, nudging and answering. Restarting is a choice of its own. */
export function remedyPresetOptions({ pagers, judge }: Settings): View['remedyPreset']['options'] {
  const phones = [...new Set(pagers.flatMap(whatPhoneCanDo))];
  const fromBed = phones.join(' ') || 'No phone of yours can answer yet: that takes Telegram or ntfy.';
  const judging = judge && judge.type !== 'own' ? 'The model that you chose settles an unclear ending.' : OWN_JUDGE;
  return [
    { value: 'watch', label: 'Only watch', hint: 'It wakes you, and never touches a run.' },
    {
      value: 'revive',
      label: 'Keep runs going (recommended)',
      hint: `It tells a stopped run to continue, through hooks in your agent's settings, and approves nothing. ${judging}`,
    },
    {
      value: 'answer',
      label: 'Also let me answer',
      hint: `As above, and you can allow a command at this computer. ${fromBed}`,
    },
  ];
}

function whatPhoneCanDo(pager: PagerSettings): string[] {
  switch (pager.type) {
    case 'ntfy': {
      const question = pager.details
        ? 'Questions and commands are sent there, where whoever can read the topic sees them.'
        : "The question or command is not sent there, as anyone who knows an open topic's name can read it.";
      return [`On ntfy you can press Continue or Deny, but not reply or allow. ${question}`];
    }
    case 'telegram':
      return isPrivateChat(pager.chatId)
        ? ['Your own Telegram chat is sent questions and commands, and can reply, allow or deny.']
        : [
            'A Telegram group is sent questions and commands. It can press Continue or Deny, but cannot reply or allow.',
          ];
    case 'pushover':
      return ['Pushover can only acknowledge.'];
    default:
      return [];
  }
}

/** The preset that the settings match. Null for a mix of the user's own. */
export function remedyPresetOf({ nudge, restart, mayAllow, whenAsked, pagers, judge }: Settings): RemedyPreset | null {
  const answering = [mayAllow, ...pagers.flatMap((pager) => ('answers' in pager ? pager.answers : []))];
  const acts = [nudge.enabled, restart.enabled, ...answering, whenAsked === 'decline', judge?.type === 'own'];
  if (!acts.includes(true)) return 'watch';
  if (!nudge.enabled || nudge.retryEveryMinutes === 0 || !judge) return null;
  if (!answering.includes(true)) return 'revive';
  return answering.includes(false) ? null : 'answer';
}

/** Whether a phone that is added now should take answers, so that the choice stays what it was. */
export function wantsToAnswer(places: Places): boolean {
  return remedyPresetOf(readConfig(places).settings) === 'answer';
}

/** It writes only what differs, so a pace or a judge of the user's own stays. Hooks that were installed stay too. */
export async function setRemedyPreset(machine: Machine, settings: Settings, remedyPreset: RemedyPreset): Promise<void> {
  const [revives, answers] = [remedyPreset !== 'watch', remedyPreset === 'answer'];
  const { nudge, restart, mayAllow, whenAsked } = settings;
  // As it is written, since one with a mistake in it is the user's too.
  const judge = entryOf(readWritten(machine.places).json, 'judge');
  const otherJudge = settings.judge?.type === 'own' ? undefined : judge;
  const wanted: (Edit & { current: unknown })[] = [
    { path: ['nudge', 'enabled'], current: nudge.enabled, value: revives },
    {
      path: ['nudge', 'retryEveryMinutes'],
      current: nudge.retryEveryMinutes,
      value: nudge.retryEveryMinutes || (revives ? RETRY_EVERY_MINUTES : 0),
    },
    { path: ['judge'], current: judge, value: revives ? (judge ?? { type: 'own' }) : otherJudge },
    { path: ['restart', 'enabled'], current: restart.enabled, value: revives && restart.enabled },
    { path: ['whenAsked'], current: whenAsked, value: revives ? whenAsked : 'page' },
    { path: ['mayAllow'], current: mayAllow, value: answers },
    ...writtenPhones(machine.places)
      .filter((phone) => 'answers' in phone)
      .flatMap(({ index, type, details, answers: current }) => [
        { path: ['pagers', index, 'answers'], current, value: answers },
        // Nothing tells whether an ntfy topic is closed, not even a token. So only its owner switches this on there.
        { path: ['pagers', index, 'details'], current: details, value: answers && (details || type !== 'ntfy') },
      ]),
  ];
  const edits = wanted.filter(({ current, value }) => current !== value);
  if (edits.length > 0) editConfig(machine.places, edits);
  if (revives) await setSwitch(machine, 'hooks', true);
}
