import { IANAZone } from 'luxon';
import * as z from 'zod';
import { REPLIES_COUNTED } from '../core/activity.ts';
import { judgeSettings } from '../judges/kinds.ts';
import { heartbeatSettings } from '../pagers/heartbeat.ts';
import { pagerSettings } from '../pagers/kinds.ts';
import { count, minutes, text } from './fields.ts';
import { essential } from './lenient.ts';

const toggle = (title: string, usual: boolean) => z.boolean().default(usual).meta({ title });

const nudge = z.object({
  enabled: toggle('Nudge a stopped session before paging', false),
  maxPerIncident: count('Most nudges for one fault', 1, 8).default(3),
  message: text
    .max(2000)
    .default('This is an automatic nudge from Session Watchdog. Continue the task where you left off.')
    .meta({ title: 'Message' }),
});

const drift = z.object({
  enabled: toggle('Check for drift, also without a spec', false),
  turns: count('Turns read at each check', 1, REPLIES_COUNTED).default(30),
  warmUpMinutes: minutes("Minutes before a session's first check").default(30),
  executionEveryTurns: count('Turns between checks of execution', 1, REPLIES_COUNTED).default(15),
  executionEveryMinutes: minutes('Minutes between checks of execution').default(30),
  directionEveryTurns: count('Turns between checks of direction', 1, REPLIES_COUNTED).default(60),
  directionEveryMinutes: minutes('Minutes between checks of direction').default(120),
});

const stuckTools = z.object({
  enabled: toggle('Watch running commands', false),
  // A misspelt "warn" must not kill.
  action: essential(z.enum(['kill', 'warn']))
    .default('kill')
    .meta({ title: 'With a stuck command' }),
  otherTools: z.enum(['off', 'warn', 'abort-turn']).default('warn').meta({ title: 'With any other stuck tool' }),
  firstCheckMinutes: minutes('Minutes before the first check').default(2),
  intervalMinutes: minutes('Minutes between checks').positive().default(5),
  confidence: z.number().min(0).max(1).default(0.8).meta({ title: 'Confidence needed, from 0 to 1' }),
  agreeChecks: count('Checks that must agree', 1, 20).default(2),
  watchBash: toggle('Foreground commands', true),
  watchBackgroundTasks: toggle('Background commands', true),
});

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
  judge: judgeSettings.optional().meta({ title: 'Judge' }),
  nudge: nudge.prefault({}).meta({ title: 'Nudging' }),
  drift: drift.prefault({}).meta({ title: 'Drift' }),
  stuckTools: stuckTools.prefault({}).meta({ title: 'Stuck commands' }),
});

export type Settings = z.infer<typeof settingsSchema>;
