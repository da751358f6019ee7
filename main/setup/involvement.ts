import { type Edit, editConfig, readWritten } from '../config/editor.ts';
import { entryOf, listOf } from '../config/form.ts';
import type { Settings } from '../config/settings.ts';
import type { Involvement, View } from '../contract.ts';
import { pagerSettings } from '../pagers/kinds.ts';
import { tidy } from '../storage/lenient.ts';
import type { Machine } from './machine.ts';
import { setSwitch } from './switches.ts';

const RETRY_EVERY_MINUTES = 10;

/** The one choice that stands for all the settings of reviving and answering. */
export const INVOLVEMENTS: View['involvement']['options'] = [
  { value: 'watch', label: 'Only watch', hint: 'It wakes you, and never nudges or restarts a run.' },
  {
    value: 'revive',
    label: 'Revive what is safe',
    hint: "It nudges a run through an outage or a pause, and restarts a killed client. It approves nothing. This installs the hooks in your agent's settings.",
  },
  {
    value: 'answer',
    label: 'Also let me answer',
    hint: 'You can also answer from your phone, and allow a command. Questions and commands are then sent to ntfy or Telegram.',
  },
];

/** Null for a mix of the user's own. */
export function involvementOf({ nudge, restart, mayAllow, whenAsked, pagers }: Settings): Involvement | null {
  const reviving = [nudge.enabled, restart.enabled];
  const answering = [mayAllow, ...pagers.flatMap((pager) => ('answers' in pager ? pager.answers : []))];
  if (reviving.includes(false) || nudge.retryEveryMinutes === 0)
    return [...reviving, ...answering, whenAsked === 'decline'].includes(true) ? null : 'watch';
  if (!answering.includes(true)) return 'revive';
  return answering.includes(false) ? null : 'answer';
}

/** It writes only what differs, so a pace of the user's own stays. Hooks that were installed stay too. */
export async function setInvolvement(machine: Machine, settings: Settings, involvement: Involvement): Promise<void> {
  const [revives, answers] = [involvement !== 'watch', involvement === 'answer'];
  const { nudge, restart, mayAllow, whenAsked } = settings;
  const wanted: (Edit & { current: unknown })[] = [
    { path: ['nudge', 'enabled'], current: nudge.enabled, value: revives },
    {
      path: ['nudge', 'retryEveryMinutes'],
      current: nudge.retryEveryMinutes,
      value: nudge.retryEveryMinutes || (revives ? RETRY_EVERY_MINUTES : 0),
    },
    { path: ['restart', 'enabled'], current: restart.enabled, value: revives },
    { path: ['whenAsked'], current: whenAsked, value: revives ? whenAsked : 'page' },
    { path: ['mayAllow'], current: mayAllow, value: answers },
    ...phonesOf(machine).flatMap(({ index, ...phone }) =>
      Object.entries(phone).map(([key, current]) => ({ path: ['pagers', index, key], current, value: answers })),
    ),
  ];
  const edits = wanted.filter(({ current, value }) => current !== value);
  if (edits.length > 0) editConfig(machine.places, edits);
  if (revives) await setSwitch(machine, 'hooks', true);
}

/** The pagers that can take answers, by their place in the file, where a faulty one may stand before them. */
function phonesOf({ places }: Machine): { index: number; details: boolean; answers: boolean }[] {
  return listOf(entryOf(readWritten(places).json, 'pagers')).flatMap((written, index) => {
    const pager = pagerSettings.safeParse(tidy(pagerSettings, written, undefined, [])).data;
    return pager && 'answers' in pager ? { index, details: pager.details, answers: pager.answers } : [];
  });
}
