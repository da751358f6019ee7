import { IANAZone } from 'luxon';
import * as z from 'zod';
import { heartbeatSettings } from '../pagers/heartbeat.ts';
import { pagerSettings } from '../pagers/kinds.ts';
import { count, minutes, text } from './fields.ts';

/** Every setting, with its default. The JSON Schema and the window's form are made from this. */
export const settingsSchema = z.object({
  projectsPath: z.array(text).min(1).optional().meta({ title: 'Transcript folders' }),
  markerPath: text.optional().meta({ title: 'Marker file' }),
  windowStartHour: count('Paging starts at (hour)', 0, 24).default(0),
  windowEndHour: count('Paging ends at (hour)', 0, 24).default(8),
  timeZone: text
    .refine((zone) => IANAZone.isValidZone(zone), 'must be a time zone such as Europe/Berlin')
    .optional()
    .meta({ title: 'Time zone' }),
  inactivityThresholdMinutes: minutes('Minutes of silence before a page').positive().default(120),
  graceMinutes: minutes('Minutes a fault may stand').default(5),
  stallMinutes: minutes('Minutes a turn may go without progress').default(20),
  repageMinutes: minutes('Minutes between pages').positive().default(30),
  maxPagesPerIncident: count('Most pages for one fault', 1, 100).default(3),
  markerMaxAgeHours: z
    .number()
    .positive()
    .max(720)
    .default(16)
    .meta({ title: 'Hours a marker without an expiry lasts' }),
  whenIdle: z.enum(['page', 'notify']).default('page').meta({ title: 'When every session ends cleanly' }),
  whenLimited: z.enum(['wait', 'page', 'notify']).default('wait').meta({ title: 'At a usage limit' }),
  pavlokExe: text.optional().meta({ title: 'Pavlok program' }),
  pavlokLevel: text.default('urgent').meta({ title: 'Pavlok level' }),
  pavlokArgs: z.array(z.string()).default(['page', '--level', '{level}']).meta({ title: 'Pavlok arguments' }),
  pavlokAfterMinutes: minutes('Minutes before the Pavlok').default(0),
  pagers: z.array(pagerSettings).default([]).meta({ title: 'Pagers' }),
  heartbeat: heartbeatSettings.optional().meta({ title: 'Heartbeat' }),
});

export type Settings = z.infer<typeof settingsSchema>;
