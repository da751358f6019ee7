import type { Cause } from './session.ts';
import type { Status } from './status.ts';
import { plainLine } from './text.ts';
import { clockText } from './time.ts';

const FAILURES: Partial<Record<Cause, string>> = {
  server: 'API server error',
  overloaded: 'API overloaded',
  network: 'cannot reach the API',
  rate_limit: 'rate limited by the API',
  auth: 'login rejected',
  billing: 'out of credit',
  too_long: 'conversation too long to go on',
};

const WAITS: Partial<Record<Cause, string>> = {
  question: 'waiting for your answer to a question',
  plan: 'waiting for you to approve a plan',
  dialog: 'waiting at a dialog',
  permission: 'waiting for permission',
};

/** A status in words that a person can act on. It holds no transcript text but a tool's name. */
export function describeStatus(status: Status, zone: string | undefined, now: number): string {
  const { state, cause, untilAt } = status;
  const clock = (time: number): string => clockText(time, now, zone);
  const since = (word = 'since'): string => (status.since === null ? '' : ` ${word} ${clock(status.since)}`);
  const tool = status.tool && plainLine(status.tool, 40);

  switch (state) {
    case 'working':
      return tool ? `running ${tool}` : 'working';
    case 'retrying':
      return `retrying the API${since()}`;
    case 'stalled':
      if (cause === 'tool') return `${tool} stuck${since()}`;
      return `${cause === 'api' ? 'no answer from the API' : 'stalled mid-turn'}${since()}`;
    case 'looping':
      return `the same ${tool} call keeps failing${since()}`;
    case 'waiting':
      return cause === 'permission' && tool ? `waiting for permission to run ${tool}` : `${WAITS[cause ?? 'dialog']}`;
    case 'failed':
      return `${FAILURES[cause ?? 'unknown'] ?? 'API error'}${since()}`;
    case 'crashed':
      return `Claude died mid-turn${since('after')}`;
    case 'limited':
      if (untilAt === null) return `usage limit reached${since('at')}, reset time unknown`;
      return untilAt > now
        ? `usage limit until ${clock(untilAt)}`
        : `not resumed after the ${clock(untilAt)} limit reset`;
    case 'sleeping':
      if (cause === 'background') return `waiting for background work${since()}`;
      if (untilAt === null) return 'waiting for a scheduled wake-up';
      return isInTrouble(status, now) ? `missed its ${clock(untilAt)} wake-up` : `sleeping until ${clock(untilAt)}`;
    case 'idle':
      return `idle${since()}`;
    case 'exited':
      if (untilAt !== null && isInTrouble(status, now)) return `Claude died, and missed its ${clock(untilAt)} wake-up`;
      return `exited${since('after')}`;
  }
}

export function isInTrouble({ trouble }: Status, now: number): boolean {
  return trouble !== null && trouble.since <= now;
}
