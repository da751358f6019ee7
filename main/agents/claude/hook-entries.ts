import * as z from 'zod';
import type { HookCommand } from '../agent.ts';
import { HOLD_TIMEOUT } from '../hook/moments.ts';
import { ALLOW_FLAG } from './dialogs.ts';

const OBSERVED = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'Notification',
  'Stop',
  'StopFailure',
];
const REWAKING = ['Stop', 'StopFailure'];
/** The hook's arguments for each job, and its timeout in seconds. The jobs that wait end themselves before that. */
const JOBS = {
  observe: { words: [], timeout: 10 },
  rewake: { words: ['rewake'], timeout: 6 * 3600 + 60 },
  answer: { words: ['answer'], timeout: 12 * 3600 + 60 },
  allow: { words: ['answer', ALLOW_FLAG], timeout: 12 * 3600 + 60 },
};
const OURS = new RegExp(
  String.raw`[\\/]bin[\\/]session-watchdog(-hook'?| hook\.cmd)( rewake| answer( ${ALLOW_FLAG})?)?$`,
);
const GUARD = /^test ! -e (.+) \|\| exec (?=\1)/s;

export const hooksSchema = z.record(
  z.string(),
  z.array(z.looseObject({ hooks: z.array(z.looseObject({})).optional() })),
);
export type Hooks = z.infer<typeof hooksSchema>;
type Entry = Record<string, unknown>;
type Job = keyof typeof JOBS;
export type Entries = Record<string, Entry[]>;

/** The entries that do everything but answer dialogs. */
export function watchingEntries(form: HookCommand): Entries {
  const [observe, rewake] = [entryFor(form, 'observe'), entryFor(form, 'rewake')];
  return Object.fromEntries(OBSERVED.map((event) => [event, REWAKING.includes(event) ? [observe, rewake] : [observe]]));
}

export function answeringEntries(form: HookCommand, allows: boolean): Entries {
  const PermissionRequest = [entryFor(form, 'observe'), entryFor(form, allows ? 'allow' : 'answer')];
  return { ...watchingEntries(form), PermissionRequest };
}

export function allEntries(form: HookCommand, allows: boolean): Entries {
  return { ...answeringEntries(form, allows), ...stoppingEntries(form) };
}

/**
 * A run is stopped before a call, as no hook is obeyed after one that failed. No Stop event follows that, so the hook
 * that waits to continue it starts there too.
 */
function stoppingEntries(form: HookCommand): Entries {
  const observe = entryFor(form, 'observe');
  return { PreToolUse: [observe, entryFor(form, 'rewake')], UserPromptSubmit: [{ ...observe, timeout: HOLD_TIMEOUT }] };
}

export function hasEntries(hooks: Hooks, entries: Entries): boolean {
  const lines = (event: string): string[] => (hooks[event] ?? []).flatMap((group) => group.hooks ?? []).map(lineOf);
  return Object.entries(entries).every(([event, own]) => own.every((entry) => lines(event).includes(lineOf(entry))));
}

export function withoutOurs(hooks: Hooks): Hooks {
  return mapEntries(hooks, (entry) => (OURS.test(lineOf(entry)) ? [] : [entry]));
}

/** Gives the entries that run one of `forms` today's command, and what stopping needs. Those of another installation are left alone. */
export function withOursUpdated(hooks: Hooks, forms: HookCommand[], allows: boolean | undefined): Hooks {
  const jobs = Object.keys(JOBS) as Job[];
  const successorOf = (job: Job): Job => {
    if (allows === undefined || (job !== 'answer' && job !== 'allow')) return job;
    return allows ? 'allow' : 'answer';
  };
  const commands = new Map(
    forms.flatMap((form) => jobs.map((job) => [lineOf(commandFor(form, job)), commandFor(form, successorOf(job))])),
  );
  const updated = mapEntries(hooks, (entry) => [{ ...entry, ...commands.get(lineOf(entry)) }]);
  const form = forms.find((one) => hasEntries(updated, watchingEntries(one)));
  return form ? withEntries(updated, stoppingEntries(form)) : updated;
}

/** Each takes the place of the entry that runs the same, or else is added. */
function withEntries(hooks: Hooks, entries: Entries): Hooks {
  const events = Object.entries(entries).map(([event, own]) => {
    const updated = mapEntries({ [event]: hooks[event] ?? [] }, (entry) => [
      { ...entry, ...own.find((one) => lineOf(one) === lineOf(entry)) },
    ]);
    const missing = own.filter((one) => !hasEntries(hooks, { [event]: [one] }));
    return [event, [...(updated[event] ?? []), ...(missing.length > 0 ? [{ hooks: missing }] : [])]];
  });
  return { ...hooks, ...Object.fromEntries(events) };
}

function entryFor(form: HookCommand, job: Job): Entry {
  return {
    type: 'command',
    ...commandFor(form, job),
    timeout: JOBS[job].timeout,
    ...(job === 'rewake' && { asyncRewake: true }),
  };
}

/**
 * An entry's command. A container may share the settings but not the launcher, so a line for a shell first looks for
 * that.
 */
function commandFor({ command, args }: HookCommand, job: Job): Entry {
  const { words } = JOBS[job];
  if (args) return { command, args: [...args, ...words] };
  return { command: [`test ! -e ${command} || exec ${command}`, ...words].join(' ') };
}

/** What an entry runs, with or without the guard before it. */
function lineOf({ command, args }: Entry): string {
  return [command, args ?? []].flat().join(' ').replace(GUARD, '');
}

/** Changes each hook entry. Drops a group or an event only if `change` has emptied it. */
function mapEntries(hooks: Hooks, change: (entry: Entry) => Entry[]): Hooks {
  const events = Object.entries(hooks).flatMap(([event, groups]) => {
    const kept = groups.flatMap((group) => {
      if (!group.hooks?.length) return [group];
      const entries = group.hooks.flatMap(change);
      return entries.length > 0 ? [{ ...group, hooks: entries }] : [];
    });
    return kept.length > 0 || groups.length === 0 ? [[event, kept]] : [];
  });
  return Object.fromEntries(events);
}
