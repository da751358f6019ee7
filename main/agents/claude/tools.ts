import { Cron } from 'croner';
import { MINUTE } from '../../base/time.ts';
import type { Firing } from '../../core/session/events.ts';
import type { UndatedEvent } from '../agent.ts';
import { asNumber, asObject, asText, asTime, blocksOf, type Json, textOf } from '../json.ts';
import { callOf, fingerprintImages, type ToolNames } from '../tools.ts';

/** There is one self-paced wake-up at most, and its result carries no id. */
const SELF_PACED = 'self-paced';
const MAX_JITTER = 30 * MINUTE;
/** The gaps of a schedule may differ, and its period is the shortest. */
const FIRINGS_COMPARED = 5;
export const TOOLS: ToolNames = {
  read: /^(Read|Glob|Grep|LS|NotebookRead|ToolSearch|Todo\w+|Task(Create|Get|List|Update|Output))$/,
  edit: /^(Write|Edit|MultiEdit|NotebookEdit)$/,
  delegate: /^(Agent|Task)$/,
  shell: /^(Bash|PowerShell)$/,
  question: /^AskUserQuestion$/,
  plan: /^ExitPlanMode$/,
};

export function callEvents(block: Json, at: number): UndatedEvent[] {
  const tool = asText(block.name) ?? 'a tool';
  // The description is the model's commentary, and may change while the call does not.
  const { description: _, ...input } = asObject(block.input);
  const timeout = asNumber(input.timeout) ?? 0;
  const call = callOf(TOOLS, asText(block.id) ?? '', tool, input, timeout > 0 ? timeout : null);
  if (tool === 'CronCreate') call.firesAt = nextFiring(asText(input.cron), at);
  const events: UndatedEvent[] = [{ type: 'call', call, input: JSON.stringify(input) }];

  const stoppedTask = /^(TaskStop|KillShell|KillBash)$/.test(tool) && asText(input.task_id ?? input.shell_id);
  if (stoppedTask) events.push({ type: 'task-ended', id: stoppedTask });
  if (tool === 'CronDelete') events.push({ type: 'wake-cancelled', id: asText(input.id) ?? '' });
  if (tool === 'ScheduleWakeup') events.push({ type: 'wake-cancelled', id: SELF_PACED });
  return events;
}

export function resultEvents(block: Json, details: Json): UndatedEvent[] {
  const id = asText(block.tool_use_id) ?? '';
  const text = textOf(block.content);
  // A resumed client answers the call that it died in by itself.
  if (text.startsWith('[Tool call interrupted: the session ended')) return [{ type: 'call-lost', id }];
  const rest = fingerprintImages(blocksOf(block.content).map(({ source }) => asObject(source).data));
  // The result comes last, since it takes the call off the list that the others consult.
  return [...backgroundEvents(id, details), { type: 'result', id, hasFailed: block.is_error === true, text, rest }];
}

/** The tasks that a `<task-notification>` reports as over. */
export function endedTaskEvents(text: string): UndatedEvent[] {
  return text
    .split('<task-notification>')
    .slice(1)
    .flatMap((report) => {
      const id = /<task-id>([^<]{1,80})</.exec(report)?.[1];
      const status = /<status>(\w*)/.exec(report)?.[1] ?? 'running';
      // One that is `killed` was stopped on purpose.
      return id && status !== 'running' ? [{ type: 'task-ended', id, hasDied: status === 'failed' } as const] : [];
    });
}

export function wakeFiredEvent(record: Json, at: number): UndatedEvent {
  return { type: 'wake-fired', id: asText(record.taskId), next: nextFiring(asText(record.cron), at) };
}

function backgroundEvents(callId: string, details: Json): UndatedEvent[] {
  const commandId = asText(details.backgroundTaskId);
  const id = commandId ?? (details.isAsync === true ? asText(details.agentId) : null);
  const outputPath = asText(details.backgroundOutputPath);
  if (id) return [{ type: 'task-started', callId, task: { id, kind: commandId ? 'command' : 'agent', outputPath } }];

  const dueAt = asTime(details.nextFireAt ?? details.scheduledFor);
  const isJob = asText(details.id) !== null && typeof details.recurring === 'boolean';
  if (dueAt === null && !isJob) return [];
  const wake = { id: asText(details.id) ?? SELF_PACED, dueAt, slackMs: 0, recurring: details.recurring === true };
  return [{ type: 'wake-set', wake, callId }];
}

/**
 * When a scheduled job fires next. The client spreads its load by firing a recurring job late, by up to half its
 * period.
 */
function nextFiring(pattern: string | null, after: number): Firing {
  try {
    // Five fields only: croner takes other texts for dates.
    const isCron = pattern !== null && /^[\w*,/-]+( [\w*,/-]+){4}$/.test(pattern);
    const [dueAt, ...later] = isCron ? new Cron(pattern).nextRuns(FIRINGS_COMPARED, new Date(after)).map(Number) : [];
    const gaps = later.map((time, index) => time - (later[index - 1] ?? dueAt ?? 0));
    if (dueAt && gaps[0]) return { dueAt, slackMs: Math.min(gaps[0] / 2, MAX_JITTER), periodMs: Math.min(...gaps) };
  } catch {
    // A pattern that we cannot read leaves the time unknown.
  }
  return { dueAt: null, slackMs: 0 };
}
