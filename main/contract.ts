import * as z from 'zod';
import { MAX_SNOOZE_MINUTES } from './core/inputs.ts';
import type { Outcome } from './core/outcome.ts';
import type { Watched } from './core/pass.ts';
import type { Cause, SessionState } from './core/session.ts';
import type { Delivery } from './core/state.ts';
import type { Role } from './storage/lock.ts';

export type { Cause, SessionState };

/** What the tray icon shows. */
export type Condition = 'disarmed' | 'waiting' | 'watching' | 'attention' | 'incident' | 'broken';

export interface SessionView {
  id: string;
  cwd: string;
  folder: string;
  title: string | null;
  state: SessionState;
  cause: Cause | null;
  /** The state in words. */
  description: string;
  lastProgressUtc: string | null;
  /** A known reset or wake-up. */
  untilUtc: string | null;
  role: Watched['role'];
}

export interface FaultView {
  sessionId: string | null;
  reason: string;
  pagesSent: number;
  acknowledged: boolean;
  /** Null when it has been acknowledged or has used up its pages. */
  nextPageUtc: string | null;
}

export interface IncidentView {
  openedUtc: string;
  reason: string;
  pagesSent: number;
  acknowledged: boolean;
  /** The alarm is sounding. `pageId` changes with each page. */
  ringing: boolean;
  pageId: string | null;
  deliveries: { pager: string; status: Delivery['status']; detail: string; dueUtc: string }[];
}

/** All that the tray, the window and `status` show. `status --json` prints it, so fields are only ever added. */
export interface Snapshot extends Outcome {
  condition: Condition;
  armed: boolean;
  inWindow: boolean;
  mission: {
    name: string;
    startedUtc: string;
    expiresUtc: string;
    watchNow: boolean;
    projects: string[];
    spec: string | null;
    nudge: boolean;
    whenIdle: 'page' | 'notify';
  } | null;
  /** When pages may next go out. Null when unarmed, or when no window falls within the mission. */
  paging: { startsUtc: string; endsUtc: string } | null;
  timeZone: string | null;
  lastProgressUtc: string | null;
  snoozedUntilUtc: string | null;
  incident: IncidentView | null;
  faults: FaultView[];
  sessions: SessionView[];
  /** The mission's latest verdicts, nudges, drift notes and stuck commands. */
  remarks: { utc: string; text: string }[];
  pagers: { name: string; afterMinutes: number; shocks: boolean }[];
  shocksLeft: number;
  /** The kind of process that holds the lock. */
  watcher: Role | null;
  problems: string[];
}

/** One line of the list to read before bed. */
export interface Readiness {
  id: string;
  status: 'ok' | 'warn' | 'fail';
  text: string;
  /** How to mend it. */
  fix: string | null;
}

export interface DrillReport {
  running: boolean;
  results: { pager: string; status: Delivery['status']; detail: string }[];
  acknowledgedBy: string | null;
}

export interface Span {
  fromUtc: string;
  toUtc: string;
}

export interface StateSpan extends Span {
  state: SessionState;
  cause: Cause | null;
}

/** One mission, as the log tells it. `report --json` prints these. */
export interface Night {
  name: string;
  startedUtc: string;
  /** The present, for a night that is still going. */
  endedUtc: string;
  ending: 'disarmed' | 'expired' | 'finished' | 'unknown' | null;
  /** Summed over the sessions. */
  workedMinutes: number;
  lostMinutes: number;
  pages: number;
  windows: Span[];
  /** When nothing was watching. */
  gaps: Span[];
  lanes: { id: string; folder: string; spans: StateSpan[] }[];
  marks: { kind: 'page' | 'ack' | 'nudge' | 'note'; utc: string; text: string }[];
  story: { utc: string; text: string }[];
  /** Why you were woken, or why not. */
  explanation: string[];
}

export type SettingPath = (string | number)[];

export type Field = { path: SettingPath; title: string; error: string | null } & (
  | { kind: 'text' | 'number' | 'lines'; value: string; usual: string }
  | { kind: 'secret'; isSet: boolean; reference: string | null }
  | { kind: 'switch'; on: boolean }
  | { kind: 'choice'; value: string; options: string[] }
  | { kind: 'group'; fields: Field[] }
  | { kind: 'variant'; types: string[]; type: string | null; fields: Field[] }
  | { kind: 'items'; types: string[]; items: Field[] }
);

export interface SettingsForm {
  file: string;
  fields: Field[];
  /** What is wrong with the file but belongs to no field. */
  notes: string[];
}

const switchName = z.enum(['login', 'schedule', 'hooks']);
export type SwitchName = z.infer<typeof switchName>;

export interface Switch {
  name: SwitchName;
  title: string;
  text: string;
  on: boolean;
}

export interface Introduction {
  transcripts: string;
  /** When the wristband will shock, if `pavlok` was found. */
  pavlok: string | null;
  phoneAdvice: string[];
  hasHeartbeat: boolean;
}

export interface NewTopic {
  topic: string;
  address: string;
}

export const preferencesSchema = z.object({
  welcomed: z.boolean(),
  theme: z.enum(['system', 'light', 'dark']),
  clock: z.enum(['system', '12-hour', '24-hour']),
});

export type Preferences = z.infer<typeof preferencesSchema>;

/** What the windows show. It is pushed whole at each change. */
export interface View {
  snapshot: Snapshot;
  /** `target` is the pager's place in the config, or null for all of them. */
  drill: (DrillReport & { target: DrillTarget }) | null;
  preferences: Preferences;
  locale: string;
  hour12: boolean;
  /** Changes with the config file. */
  settingsStamp: string;
  /** The command that ends an agent's work. */
  doneCommand: string;
  /** What the config says of the choices that a mission may make for itself. */
  usual: { nudge: boolean; whenIdle: 'page' | 'notify' };
  /** The demo's narration. */
  demo: string | null;
}

const shortText = z.string().max(4096);
const drillTarget = z.union([z.number().int().min(0), z.literal('pavlok'), z.null()]);
export type DrillTarget = z.infer<typeof drillTarget>;

const plain = <Type extends string>(type: Type) => z.strictObject({ type: z.literal(type) });

/** Everything that a window may ask. Types vanish at run time, so the main process parses each request with this. */
export const requestSchema = z.discriminatedUnion('type', [
  plain('view'),
  plain('arm').extend({
    name: shortText.optional(),
    hours: z.number().positive().max(720).optional(),
    watchNow: z.boolean().optional(),
    projects: z.array(shortText).max(50).optional(),
    spec: shortText.optional(),
    nudge: z.boolean().optional(),
    whenIdle: z.enum(['page', 'notify']).optional(),
  }),
  plain('disarm'),
  plain('ack'),
  plain('snooze').extend({ minutes: z.number().positive().max(MAX_SNOOZE_MINUTES) }),
  plain('leave-out').extend({ sessionId: shortText, leftOut: z.boolean() }),
  plain('readiness'),
  plain('drill').extend({ target: drillTarget }),
  plain('answer-drill'),
  plain('pick').extend({ what: z.enum(['folder', 'file']) }),
  plain('copy').extend({ text: shortText }),
  plain('nights'),
  plain('settings'),
  plain('set').extend({
    path: z
      .array(z.union([z.string().regex(/^[a-zA-Z]+$/), z.number().int().min(-1)]))
      .min(1)
      .max(4),
    value: z
      .union([shortText, z.number(), z.boolean(), z.array(shortText), z.strictObject({ type: shortText })])
      .optional(),
  }),
  plain('switches'),
  plain('switch').extend({ name: switchName, on: z.boolean() }),
  plain('prefer').extend({ preferences: preferencesSchema.partial() }),
  plain('introduction'),
  plain('add-ntfy').extend({ server: shortText }),
  plain('add-heartbeat'),
]);

export type Request = z.infer<typeof requestSchema>;

interface Answers {
  view: View;
  readiness: Readiness[];
  pick: string | null;
  nights: Night[];
  settings: SettingsForm;
  switches: Switch[];
  introduction: Introduction;
  'add-ntfy': NewTopic;
}

export type Answer<Type extends Request['type']> = Type extends keyof Answers ? Answers[Type] : unknown;
export type Reply<Type extends Request['type']> = { answer: Answer<Type> } | { error: string };

/** All that the preload gives a window. */
export interface Bridge {
  ask<Asked extends Request>(request: Asked): Promise<Reply<Asked['type']>>;
  /** Returns its own clean-up. */
  onView(listener: (view: View) => void): () => void;
}
