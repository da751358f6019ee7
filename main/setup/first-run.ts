import { randomBytes } from 'node:crypto';
import type { Introduction, NewTopic } from '../contract.ts';
import { PAVLOK_CLI } from '../core/outcome.ts';
import { SHOCKS_ALLOWED } from '../core/shock-budget.ts';
import { countText } from '../core/text.ts';
import type { Look } from '../engine/engine.ts';
import { editConfig } from '../storage/config-editor.ts';
import type { Places } from '../storage/places.ts';
import { endpoint } from '../system/http.ts';

export const USUAL_NTFY_SERVER = 'https://ntfy.sh';

/** What the first run says, in the window and in the terminal alike. */
export function introduce({ snapshot, surroundings: { config, problems, pagers } }: Look): Introduction {
  const unreadable = problems.find(({ about }) => about === 'transcripts');
  const { windowStartHour, windowEndHour, pavlokAfterMinutes } = config.settings;
  const when =
    windowStartHour % 24 === windowEndHour % 24
      ? 'at any hour'
      : `between ${windowStartHour}:00 and ${windowEndHour}:00`;
  const delay =
    pavlokAfterMinutes > 0
      ? `${pavlokAfterMinutes} min after a page that nobody acknowledges`
      : 'as soon as a page is due';
  return {
    transcripts: unreadable
      ? `${unreadable.text}. They will appear once Claude Code has run; if it keeps them elsewhere, set projectsPath.`
      : `Found Claude Code's transcripts in ${config.roots.join(', ')}, with ${countText(snapshot.sessions.length, 'session')} in the last 24 hours.`,
    pavlok: pagers.some((pager) => pager.name === PAVLOK_CLI && !pager.defect())
      ? `The pavlok program is installed, so it will shock you ${delay}: only while a mission is armed, ${when} (or all night with "watch from now"), and at most ${SHOCKS_ALLOWED} times in 8 hours.`
      : null,
    hasHeartbeat: config.settings.heartbeat !== undefined,
    phoneAdvice: [
      'Android: in the ntfy app, turn on instant delivery, let max priority override Do Not Disturb, and turn on its insistent ringing.',
      'iPhone: ntfy stays silent on a muted phone. Leave the ringer on and allow ntfy in your Sleep focus, or use Pushover with Critical Alerts.',
    ],
  };
}

/** The topic's name is all that protects it, so it is long and random. */
export function addNtfyPager(places: Places, server: string): NewTopic {
  const topic = `watchdog-${randomBytes(10).toString('hex')}`;
  if (!/^https?:\/\/\S+$/.test(server)) throw new Error('The server must be an http:// or https:// address.');
  editConfig(places, [{ path: ['pagers', -1], value: { type: 'ntfy', url: server, topic } }]);
  return { topic, address: endpoint(server, `/${topic}`, '') };
}

/** The heartbeat rings the same phone, through the same topic. */
export function addNtfyHeartbeat(places: Places, { surroundings }: Look): void {
  if (surroundings.config.settings.heartbeat) return;
  const pager = surroundings.config.settings.pagers.findLast((known) => known.type === 'ntfy');
  if (!pager) throw new Error('This needs an ntfy pager. Other kinds of heartbeat are under Settings.');
  const { type, url, topic, token } = pager;
  editConfig(places, [{ path: ['heartbeat'], value: { type, url, topic, token } }]);
}
